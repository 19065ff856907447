! One name for setting an option of any type (options.h, train.h).
module mlp_f_options
  use mlp_f_support
  use mlp_f_calls
  implicit none
  private
  public :: mlp_options_set, mlp_trainer_set_option

  interface mlp_options_set
    module procedure set_text, set_integers, set_single, set_logical
    module procedure mlp_options_set_int, mlp_options_set_real
  end interface
  interface mlp_trainer_set_option
    module procedure change_text, change_integer, change_single, change_double, change_logical
  end interface

contains

  ! Through decimal digits, so that the literal 0.1 means 0.1 and not 0.10000000149.
  real(c_double) function widened(value)
    real(c_float), intent(in) :: value
    character(16) :: digits
    write (digits, '(es16.6)') value
    read (digits, *) widened
  end function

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

  subroutine set_single(options, name, value, status)
    type(mlp_options), intent(in) :: options
    character(*), intent(in) :: name
    real(c_float), intent(in) :: value
    integer, intent(out), optional :: status
    call mlp_options_set_real(options, name, widened(value), status)
  end subroutine

  subroutine set_logical(options, name, value, status)
    type(mlp_options), intent(in) :: options
    character(*), intent(in) :: name
    logical, intent(in) :: value
    integer, intent(out), optional :: status
    call set_text(options, name, merge('true ', 'false', value), status)
  end subroutine

  subroutine change_text(trainer, name, value, status)
    type(mlp_trainer), intent(in) :: trainer
    character(*), intent(in) :: name, value
    integer, intent(out), optional :: status
    call finish(c_trainer_set_option(trainer%handle, c_text(name), c_text(value)), status)
  end subroutine

  subroutine change_integer(trainer, name, value, status)
    type(mlp_trainer), intent(in) :: trainer
    character(*), intent(in) :: name
    integer, intent(in) :: value
    integer, intent(out), optional :: status
    character(32) :: digits
    write (digits, '(i0)') value
    call change_text(trainer, name, adjustl(digits), status)
  end subroutine

  subroutine change_double(trainer, name, value, status)
    type(mlp_trainer), intent(in) :: trainer
    character(*), intent(in) :: name
    real(c_double), intent(in) :: value
    integer, intent(out), optional :: status
    character(32) :: digits
    write (digits, '(es32.16e3)') value
    call change_text(trainer, name, adjustl(digits), status)
  end subroutine

  subroutine change_single(trainer, name, value, status)
    type(mlp_trainer), intent(in) :: trainer
    character(*), intent(in) :: name
    real(c_float), intent(in) :: value
    integer, intent(out), optional :: status
    call change_double(trainer, name, widened(value), status)
  end subroutine

  subroutine change_logical(trainer, name, value, status)
    type(mlp_trainer), intent(in) :: trainer
    character(*), intent(in) :: name
    logical, intent(in) :: value
    integer, intent(out), optional :: status
    call change_text(trainer, name, merge('true ', 'false', value), status)
  end subroutine
end module
