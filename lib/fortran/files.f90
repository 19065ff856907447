! The calls of files.h that take or give bytes and arrays.
module mlp_f_files
  use mlp_f_support
  implicit none
  private
  public :: mlp_output_write, mlp_model_save_memory, mlp_model_load_memory, mlp_archive_open_memory
  public :: mlp_archive_free, mlp_archive_read_attribute, mlp_array_data

contains

  ! Writes every character, trailing blanks too.
  subroutine mlp_output_write(output, bytes, status)
    type(mlp_output), intent(in) :: output
    character(*), intent(in) :: bytes
    integer, intent(out), optional :: status
    call write_packed(bytes)
  contains
    subroutine write_packed(packed)
      character(kind=c_char), intent(in), target :: packed(*)
      call finish(c_output_write(output%handle, c_loc(packed), len(bytes, c_size_t)), status)
    end subroutine
  end subroutine

  subroutine mlp_model_save_memory(model, bytes, status)
    type(mlp_model), intent(in) :: model
    integer(c_int8_t), intent(out), allocatable :: bytes(:)
    integer, intent(out), optional :: status
    integer(c_int8_t), pointer :: saved(:)
    type(c_ptr) :: address
    integer(c_size_t) :: size
    integer(c_int) :: code
    code = c_model_save_memory(model%handle, address, size)
    call finish(code, status)
    if (code /= MLP_OK) return
    call c_f_pointer(address, saved, [size])
    allocate (bytes(size), source=saved)
    call c_free(address)
  end subroutine

  subroutine mlp_model_load_memory(bytes, model, status)
    integer(c_int8_t), intent(in) :: bytes(:)
    type(mlp_model), intent(out) :: model
    integer, intent(out), optional :: status
    call load_packed(bytes, size(bytes, kind=c_size_t))
  contains
    subroutine load_packed(packed, count)
      integer(c_int8_t), intent(in), target :: packed(*)
      integer(c_size_t), intent(in) :: count
      call finish(c_model_load_memory(c_loc(packed), count, model%handle), status)
    end subroutine
  end subroutine

  ! The archive keeps a copy, since `bytes` may be a temporary.
  subroutine mlp_archive_open_memory(bytes, archive, status)
    integer(c_int8_t), intent(in) :: bytes(:)
    type(mlp_archive), intent(out) :: archive
    integer, intent(out), optional :: status
    allocate (archive%bytes(size(bytes, kind=i64)), source=bytes)
    call finish(c_archive_open_memory(c_loc(archive%bytes), size(bytes, kind=c_size_t), &
                                      archive%handle), status)
    if (.not. c_associated(archive%handle)) deallocate (archive%bytes)
  end subroutine

  subroutine mlp_archive_free(archive)
    type(mlp_archive), intent(inout) :: archive
    call c_archive_free(archive%handle)
    if (associated(archive%bytes)) deallocate (archive%bytes)
    archive = mlp_archive()
  end subroutine

  subroutine mlp_archive_read_attribute(archive, object, name, array, found, status)
    type(mlp_archive), intent(in) :: archive
    character(*), intent(in) :: object, name
    type(mlp_array), intent(out) :: array
    logical, intent(out) :: found
    integer, intent(out), optional :: status
    call finish(c_archive_read_attribute(archive%handle, c_text(object), c_text(name), &
                                         array%handle), status)
    found = c_associated(array%handle)
  end subroutine

  ! A copy of the numbers in storage order; empty for text.
  function mlp_array_data(array) result(values)
    type(mlp_array), intent(in) :: array
    real(c_double), allocatable :: values(:)
    integer(c_int8_t), pointer :: bytes(:)
    real(c_float), pointer :: singles(:)
    real(c_double), pointer :: doubles(:)
    select case (merge(c_array_type(array%handle), 0_c_int, c_array_size(array%handle) > 0))
    case (MLP_UINT8)
      call c_f_pointer(c_array_data(array%handle), bytes, [c_array_size(array%handle)])
      values = modulo(int(bytes), 256)
    case (MLP_FLOAT32)
      call c_f_pointer(c_array_data(array%handle), singles, [c_array_size(array%handle)])
      values = singles
    case (MLP_FLOAT64)
      call c_f_pointer(c_array_data(array%handle), doubles, [c_array_size(array%handle)])
      values = doubles
    case default
      allocate (values(0))
    end select
  end function
end module
