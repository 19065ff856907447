! Assertions for the Fortran tests.
module checks
  use mlp, only: mlp_last_error
  implicit none
  integer, save :: failures = 0

contains

  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (condition) return
    print '(2a)', 'FAILED: ', what
    failures = failures + 1
  end subroutine

  subroutine expect_error(status, expected, words)
    integer, intent(in) :: status, expected
    character(*), intent(in) :: words
    call expect(status == expected .and. index(mlp_last_error(), words) > 0, &
                'an error with "'//words//'", not "'//mlp_last_error()//'"')
  end subroutine
end module
