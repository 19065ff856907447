! What the bindings share: the shapes that many C functions have, text, and the optional status.
!
! Text results get their length from a specification expression, never `character(:), allocatable`:
! gfortran keeps such a length in a static variable of the caller, which threads would race on.
module mlp_f_support
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  use mlp_f_types
  implicit none

  integer, parameter :: i64 = c_int64_t

  abstract interface
    subroutine release(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine

    ! Accessors.
    pure integer(c_int) function int_of(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end function
    pure integer(i64) function count_of(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end function
    pure integer(i64) function count_at(handle, index) bind(c)
      import
      type(c_ptr), value :: handle
      integer(i64), value :: index
    end function
    pure type(c_ptr) function pointer_alone() bind(c)
      import
    end function
    pure type(c_ptr) function pointer_of(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end function
    pure type(c_ptr) function pointer_at(handle, index) bind(c)
      import
      type(c_ptr), value :: handle
      integer(i64), value :: index
    end function
    pure type(c_ptr) function pointer_named(handle, name) bind(c)
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: name(*)
    end function

    ! Calls that give a status.
    integer(c_int) function make(made) bind(c)
      import
      type(c_ptr), intent(out) :: made
    end function
    integer(c_int) function make_from_two(first, second, made) bind(c)
      import
      type(c_ptr), value :: first, second
      type(c_ptr), intent(out) :: made
    end function
    integer(c_int) function open_path(path, flags, made) bind(c)
      import
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: flags
      type(c_ptr), intent(out) :: made
    end function
    integer(c_int) function open_bytes(bytes, size, made) bind(c)
      import
      type(c_ptr), value :: bytes
      integer(c_size_t), value :: size
      type(c_ptr), intent(out) :: made
    end function
    integer(c_int) function with_handle(handle, other) bind(c)
      import
      type(c_ptr), value :: handle, other
    end function
    integer(c_int) function with_two_texts(handle, first, second) bind(c)
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: first(*), second(*)
    end function
    integer(c_int) function with_array(handle, values, count) bind(c)
      import
      type(c_ptr), value :: handle, values
      integer(i64), value :: count
    end function
  end interface

  procedure(pointer_alone), bind(c, name='mlp_last_error') :: c_last_error
  interface
    integer(c_int) function c_set_error(status, message) bind(c, name='mlp_set_error')
      import
      integer(c_int), value :: status
      character(kind=c_char), intent(in) :: message(*)
    end function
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
  logical function misfits(name, given, expected, status)
    character(*), intent(in) :: name
    integer(i64), intent(in) :: given(:), expected(:)
    integer, intent(out), optional :: status
    character(80) :: shapes(2)
    misfits = any(given /= expected)
    if (.not. misfits) return
    write (shapes(1), '(*(i0, :, ", "))') given
    write (shapes(2), '(*(i0, :, ", "))') expected
    call refuse(MLP_ERROR_ARGUMENT, name//' has the shape ('//trim(shapes(1))//'), but must have (' &
                //trim(shapes(2))//')', status)
  end function
end module
