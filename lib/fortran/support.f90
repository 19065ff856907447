! What the bindings share: text, shapes and the optional status.
!
! Only pointer arguments are `contiguous`: gfortran 12 passes a strided `associate` name to such an
! argument without packing it. Arrays are packed where they go on to an assumed-size argument.
!
! Text results get their length from a specification expression, never `character(:), allocatable`:
! gfortran keeps such a length in a static variable of the caller, which threads would race on.
module mlp_f_support
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  use mlp_f_types
  use mlp_c
  implicit none

  integer, parameter :: i64 = c_int64_t

  interface
    pure integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! Trailing blanks are Fortran's padding, not part of the text.
  pure function c_text(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, c_char) :: c_text
    c_text = trim(text)//c_null_char
  end function

  ! A null pointer is empty text.
  pure integer function text_length(text)
    type(c_ptr), intent(in) :: text
    text_length = 0
    if (c_associated(text)) text_length = int(c_strlen(text))
  end function

  subroutine copy_text(from, text)
    type(c_ptr), intent(in) :: from
    character(*), intent(out) :: text
    character(len(text), c_char), pointer :: characters
    if (len(text) == 0) return
    call c_f_pointer(from, characters)
    text = characters
  end subroutine

  pure integer(c_int) function or_zero(number)
    integer, intent(in), optional :: number
    or_zero = 0
    if (present(number)) or_zero = int(number, c_int)
  end function

  type(c_ptr) function or_no_options(options)
    type(mlp_options), intent(in), optional :: options
    or_no_options = c_null_ptr
    if (present(options)) or_no_options = options%handle
  end function

  type(c_ptr) function or_no_dataset(dataset)
    type(mlp_dataset), intent(in), optional :: dataset
    or_no_dataset = c_null_ptr
    if (present(dataset)) or_no_dataset = dataset%handle
  end function

  ! The address of an array that the caller has packed, or NULL.
  type(c_ptr) function or_no_doubles(array)
    real(c_double), target, optional :: array(*)
    or_no_doubles = c_null_ptr
    if (present(array)) or_no_doubles = c_loc(array)
  end function

  type(c_ptr) function or_no_integers(array)
    integer(c_int32_t), target, optional :: array(*)
    or_no_integers = c_null_ptr
    if (present(array)) or_no_integers = c_loc(array)
  end function

  ! As with `stat=`, an error that nobody asked to see ends the program.
  subroutine finish(code, status)
    integer(c_int), value :: code
    integer, intent(out), optional :: status
    if (present(status)) then
      status = code
    else if (code /= MLP_OK .and. code < MLP_NOT_CONVERGED) then
      call stop_with_error()
    end if
  end subroutine

  subroutine stop_with_error()
    character(text_length(c_last_error())) :: message
    call copy_text(c_last_error(), message)
    write (error_unit, '(2a)') 'libmlp: ', message
    flush (error_unit)
    error stop 1
  end subroutine

  subroutine refuse(code, message, status)
    integer, intent(in) :: code
    character(*), intent(in) :: message
    integer, intent(out), optional :: status
    call finish(c_set_error(int(code, c_int), c_text(message)), status)
  end subroutine

  ! C takes one count for several arrays, so only here can their shapes be compared. If they
  ! differ, the call has been refused and must return.
  logical function wrong_shape(name, given, expected, status)
    character(*), intent(in) :: name
    integer(i64), intent(in) :: given(:), expected(:)
    integer, intent(out), optional :: status
    character(80) :: shapes(2)
    wrong_shape = any(given /= expected)
    if (.not. wrong_shape) return
    write (shapes(1), '(*(i0, :, ", "))') given
    write (shapes(2), '(*(i0, :, ", "))') expected
    call refuse(MLP_ERROR_ARGUMENT, name//' has the shape ('//trim(shapes(1))//'), but must have (' &
                //trim(shapes(2))//')', status)
  end function
end module
