! Settings by name (options.h).
module mlp_f_options
  use mlp_f_support
  implicit none
  private
  public :: mlp_options_create, mlp_options_free, mlp_options_set
  public :: mlp_option_count, mlp_option_name, mlp_option_group, mlp_option_default, mlp_option_help

  interface mlp_options_set
    module procedure set_text, set_integer, set_integers, set_single, set_double, set_logical
  end interface

  interface
    integer(c_int) function c_create(made) bind(c, name='mlp_options_create')
      import
      type(c_ptr), intent(out) :: made
    end function
    subroutine c_free(handle) bind(c, name='mlp_options_free')
      import
      type(c_ptr), value :: handle
    end subroutine
    integer(c_int) function c_set(handle, first, second) bind(c, name='mlp_options_set')
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: first(*), second(*)
    end function
    pure type(c_ptr) function c_name(index) bind(c, name='mlp_option_name')
      import
      integer(i64), value :: index
    end function
    pure type(c_ptr) function c_group(index) bind(c, name='mlp_option_group')
      import
      integer(i64), value :: index
    end function
    pure type(c_ptr) function c_default(index) bind(c, name='mlp_option_default')
      import
      integer(i64), value :: index
    end function
    pure type(c_ptr) function c_help(index) bind(c, name='mlp_option_help')
      import
      integer(i64), value :: index
    end function
    integer(c_int) function c_set_int(options, name, value) bind(c, name='mlp_options_set_int')
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: name(*)
      integer(i64), value :: value
    end function
    integer(c_int) function c_set_real(options, name, value) bind(c, name='mlp_options_set_real')
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
    end function
    integer(i64) function c_count() bind(c, name='mlp_option_count')
      import
    end function
  end interface

contains

  subroutine mlp_options_create(options, status)
    type(mlp_options), intent(out) :: options
    integer, intent(out), optional :: status
    call finish(c_create(options%handle), status)
  end subroutine

  subroutine mlp_options_free(options)
    type(mlp_options), intent(inout) :: options
    call c_free(options%handle)
    options = mlp_options()
  end subroutine

  subroutine set_text(options, name, value, status)
    type(mlp_options), intent(in) :: options
    character(*), intent(in) :: name, value
    integer, intent(out), optional :: status
    call finish(c_set(options%handle, c_text(name), c_text(value)), status)
  end subroutine

  subroutine set_integer(options, name, value, status)
    type(mlp_options), intent(in) :: options
    character(*), intent(in) :: name
    integer, intent(in) :: value
    integer, intent(out), optional :: status
    call finish(c_set_int(options%handle, c_text(name), int(value, i64)), status)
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

  subroutine set_double(options, name, value, status)
    type(mlp_options), intent(in) :: options
    character(*), intent(in) :: name
    real(c_double), intent(in) :: value
    integer, intent(out), optional :: status
    call finish(c_set_real(options%handle, c_text(name), value), status)
  end subroutine

  ! Through decimal digits, so that the literal 0.1 means 0.1 and not 0.10000000149.
  subroutine set_single(options, name, value, status)
    type(mlp_options), intent(in) :: options
    character(*), intent(in) :: name
    real(c_float), intent(in) :: value
    integer, intent(out), optional :: status
    character(16) :: digits
    real(c_double) :: meant
    write (digits, '(es16.6)') value
    read (digits, *) meant
    call set_double(options, name, meant, status)
  end subroutine

  subroutine set_logical(options, name, value, status)
    type(mlp_options), intent(in) :: options
    character(*), intent(in) :: name
    logical, intent(in) :: value
    integer, intent(out), optional :: status
    call set_text(options, name, merge('true ', 'false', value), status)
  end subroutine

  integer function mlp_option_count()
    mlp_option_count = int(c_count())
  end function

  function mlp_option_name(index) result(text)
    integer, intent(in) :: index
    character(text_length(c_name(int(index, i64)))) :: text
    call copy_text(c_name(int(index, i64)), text)
  end function

  function mlp_option_group(index) result(text)
    integer, intent(in) :: index
    character(text_length(c_group(int(index, i64)))) :: text
    call copy_text(c_group(int(index, i64)), text)
  end function

  function mlp_option_default(index) result(text)
    integer, intent(in) :: index
    character(text_length(c_default(int(index, i64)))) :: text
    call copy_text(c_default(int(index, i64)), text)
  end function

  function mlp_option_help(index) result(text)
    integer, intent(in) :: index
    character(text_length(c_help(int(index, i64)))) :: text
    call copy_text(c_help(int(index, i64)), text)
  end function
end module
