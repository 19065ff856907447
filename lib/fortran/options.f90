! One name for setting an option of any type (options.h).
module mlp_f_options
  use mlp_f_support
  use mlp_f_calls
  implicit none
  private
  public :: mlp_options_set

  interface mlp_options_set
    module procedure set_text, set_integers, set_single, set_logical
    module procedure mlp_options_set_int, mlp_options_set_real
  end interface

contains

  subroutine set_text(options, name, value, status)
    type(mlp_options), intent(in) :: options
    character(*), intent(in) :: name, value
    integer, intent(out), optional :: status
    call finish(c_options_set(options%handle, c_text(name), c_text(value)), status)
  end subroutine

  subroutine set_integers(options, name, value, status)
    type(mlp_options), intent(in) :: options
    character(*), intent(in) :: name
    integer, intent(in) :: value(:)
    integer, intent(out), optional :: status
    character(4 + (range(value) + 3)*size(value)) :: list
    list = 'none'
    if (size(value) > 0) write (list, '(*(i0, :, ","))') value
    call set_text(options, name, list, status)
  end subroutine

  ! Through decimal digits, so that the literal 0.1 means 0.1 and not 0.10000000149.
  subroutine set_single(options, name, value, status)
    type(mlp_options), intent(in) :: options
    character(*), intent(in) :: name
    real(c_float), intent(in) :: value
    integer, intent(out), optional :: status
    character(16) :: digits
    real(c_double) :: exact
    write (digits, '(es16.6)') value
    read (digits, *) exact
    call mlp_options_set_real(options, name, exact, status)
  end subroutine

  subroutine set_logical(options, name, value, status)
    type(mlp_options), intent(in) :: options
    character(*), intent(in) :: name
    logical, intent(in) :: value
    integer, intent(out), optional :: status
    call set_text(options, name, merge('true ', 'false', value), status)
  end subroutine
end module
