! Errors and aligned memory (base.h).
module mlp_f_base
  use mlp_f_support, mlp_alloc => c_alloc, mlp_free => c_free
  implicit none
  private
  public :: mlp_set_error, mlp_alloc, mlp_free

contains

  integer function mlp_set_error(status, message)
    integer, intent(in) :: status
    character(*), intent(in) :: message
    mlp_set_error = c_set_error(int(status, c_int), c_text(message))
  end function
end module
