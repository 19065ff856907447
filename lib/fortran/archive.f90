! Any HDF5 file as named arrays (files.h).
module mlp_f_archive
  use mlp_f_support
  implicit none
  private
  public :: mlp_archive_open, mlp_archive_open_memory, mlp_archive_free, mlp_archive_arrays
  public :: mlp_archive_array_name, mlp_archive_array_summary, mlp_archive_read
  public :: mlp_archive_read_attribute, mlp_array_free, mlp_array_rank, mlp_array_extent
  public :: mlp_array_size, mlp_array_type, mlp_array_data, mlp_array_text

  interface
    integer(c_int) function c_open(path, flags, made) bind(c, name='mlp_archive_open')
      import
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: flags
      type(c_ptr), intent(out) :: made
    end function
    integer(c_int) function c_open_memory(bytes, size, made) bind(c, name='mlp_archive_open_memory')
      import
      type(c_ptr), value :: bytes
      integer(c_size_t), value :: size
      type(c_ptr), intent(out) :: made
    end function
    subroutine c_archive_free(handle) bind(c, name='mlp_archive_free')
      import
      type(c_ptr), value :: handle
    end subroutine
    pure integer(i64) function c_arrays(handle) bind(c, name='mlp_archive_arrays')
      import
      type(c_ptr), value :: handle
    end function
    pure type(c_ptr) function c_name(handle, index) bind(c, name='mlp_archive_array_name')
      import
      type(c_ptr), value :: handle
      integer(i64), value :: index
    end function
    pure type(c_ptr) function c_summary(handle, index) bind(c, name='mlp_archive_array_summary')
      import
      type(c_ptr), value :: handle
      integer(i64), value :: index
    end function
    subroutine c_array_free(handle) bind(c, name='mlp_array_free')
      import
      type(c_ptr), value :: handle
    end subroutine
    pure integer(c_int) function c_rank(handle) bind(c, name='mlp_array_rank')
      import
      type(c_ptr), value :: handle
    end function
    pure integer(i64) function c_size(handle) bind(c, name='mlp_array_size')
      import
      type(c_ptr), value :: handle
    end function
    pure integer(c_int) function c_type(handle) bind(c, name='mlp_array_type')
      import
      type(c_ptr), value :: handle
    end function
    pure type(c_ptr) function c_data(handle) bind(c, name='mlp_array_data')
      import
      type(c_ptr), value :: handle
    end function
    pure type(c_ptr) function c_element(handle, index) bind(c, name='mlp_array_text')
      import
      type(c_ptr), value :: handle
      integer(i64), value :: index
    end function
    integer(c_int) function c_read(archive, name, array) bind(c, name='mlp_archive_read')
      import
      type(c_ptr), value :: archive
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: array
    end function
    integer(c_int) function c_read_attribute(archive, object, name, array) &
      bind(c, name='mlp_archive_read_attribute')
      import
      type(c_ptr), value :: archive
      character(kind=c_char), intent(in) :: object(*), name(*)
      type(c_ptr), intent(out) :: array
    end function
    pure integer(i64) function c_extent(array, dimension) bind(c, name='mlp_array_extent')
      import
      type(c_ptr), value :: array
      integer(c_int), value :: dimension
    end function
  end interface

contains

  subroutine mlp_archive_open(path, archive, status, flags)
    character(*), intent(in) :: path
    type(mlp_archive), intent(out) :: archive
    integer, intent(out), optional :: status
    integer, intent(in), optional :: flags
    call finish(c_open(c_text(path), or_zero(flags), archive%handle), status)
  end subroutine

  ! The archive keeps a copy, since `bytes` may be a temporary.
  subroutine mlp_archive_open_memory(bytes, archive, status)
    integer(c_int8_t), intent(in) :: bytes(:)
    type(mlp_archive), intent(out) :: archive
    integer, intent(out), optional :: status
    allocate (archive%bytes(size(bytes, kind=i64)), source=bytes)
    call finish(c_open_memory(c_loc(archive%bytes), size(bytes, kind=c_size_t), archive%handle), &
                status)
    if (.not. c_associated(archive%handle)) deallocate (archive%bytes)
  end subroutine

  subroutine mlp_archive_free(archive)
    type(mlp_archive), intent(inout) :: archive
    call c_archive_free(archive%handle)
    if (associated(archive%bytes)) deallocate (archive%bytes)
    archive = mlp_archive()
  end subroutine

  pure integer function mlp_archive_arrays(archive)
    type(mlp_archive), intent(in) :: archive
    mlp_archive_arrays = int(c_arrays(archive%handle))
  end function

  function mlp_archive_array_name(archive, index) result(text)
    type(mlp_archive), intent(in) :: archive
    integer, intent(in) :: index
    character(text_length(c_name(archive%handle, int(index, i64)))) :: text
    call copy_text(c_name(archive%handle, int(index, i64)), text)
  end function

  function mlp_archive_array_summary(archive, index) result(text)
    type(mlp_archive), intent(in) :: archive
    integer, intent(in) :: index
    character(text_length(c_summary(archive%handle, int(index, i64)))) :: text
    call copy_text(c_summary(archive%handle, int(index, i64)), text)
  end function

  subroutine mlp_archive_read(archive, name, array, status)
    type(mlp_archive), intent(in) :: archive
    character(*), intent(in) :: name
    type(mlp_array), intent(out) :: array
    integer, intent(out), optional :: status
    call finish(c_read(archive%handle, c_text(name), array%handle), status)
  end subroutine

  subroutine mlp_archive_read_attribute(archive, object, name, array, found, status)
    type(mlp_archive), intent(in) :: archive
    character(*), intent(in) :: object, name
    type(mlp_array), intent(out) :: array
    logical, intent(out) :: found
    integer, intent(out), optional :: status
    call finish(c_read_attribute(archive%handle, c_text(object), c_text(name), array%handle), status)
    found = c_associated(array%handle)
  end subroutine

  subroutine mlp_array_free(array)
    type(mlp_array), intent(inout) :: array
    call c_array_free(array%handle)
    array = mlp_array()
  end subroutine

  pure integer function mlp_array_rank(array)
    type(mlp_array), intent(in) :: array
    mlp_array_rank = int(c_rank(array%handle))
  end function

  pure integer function mlp_array_type(array)
    type(mlp_array), intent(in) :: array
    mlp_array_type = int(c_type(array%handle))
  end function

  function mlp_array_text(array, index) result(text)
    type(mlp_array), intent(in) :: array
    integer, intent(in) :: index
    character(text_length(c_element(array%handle, int(index, i64)))) :: text
    call copy_text(c_element(array%handle, int(index, i64)), text)
  end function

  pure integer(i64) function mlp_array_size(array)
    type(mlp_array), intent(in) :: array
    mlp_array_size = c_size(array%handle)
  end function

  pure integer(i64) function mlp_array_extent(array, dimension)
    type(mlp_array), intent(in) :: array
    integer, intent(in) :: dimension
    mlp_array_extent = c_extent(array%handle, int(dimension, c_int))
  end function

  ! A copy of the numbers in storage order; empty for text.
  function mlp_array_data(array) result(values)
    type(mlp_array), intent(in) :: array
    real(c_double), allocatable :: values(:)
    integer(c_int8_t), pointer :: bytes(:)
    real(c_float), pointer :: singles(:)
    real(c_double), pointer :: doubles(:)
    select case (merge(c_type(array%handle), 0_c_int, c_size(array%handle) > 0))
    case (MLP_UINT8)
      call c_f_pointer(c_data(array%handle), bytes, [c_size(array%handle)])
      values = modulo(int(bytes), 256)
    case (MLP_FLOAT32)
      call c_f_pointer(c_data(array%handle), singles, [c_size(array%handle)])
      values = singles
    case (MLP_FLOAT64)
      call c_f_pointer(c_data(array%handle), doubles, [c_size(array%handle)])
      values = doubles
    case default
      allocate (values(0))
    end select
  end function
end module
