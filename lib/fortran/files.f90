! Checkpoints, datasets and other output in files (files.h).
module mlp_f_files
  use mlp_f_support
  use mlp_f_base, only: mlp_free
  implicit none
  private
  public :: mlp_file_identify, mlp_file_check_output
  public :: mlp_output_open, mlp_output_write, mlp_output_commit, mlp_output_free
  public :: mlp_model_save, mlp_model_load, mlp_model_save_memory, mlp_model_load_memory
  public :: mlp_dataset_save, mlp_dataset_load, mlp_dataset_open, mlp_predictions_save

  interface
    integer(c_int) function c_output_open(path, flags, made) bind(c, name='mlp_output_open')
      import
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: flags
      type(c_ptr), intent(out) :: made
    end function
    subroutine c_output_free(handle) bind(c, name='mlp_output_free')
      import
      type(c_ptr), value :: handle
    end subroutine
    integer(c_int) function c_model_save(handle, path, flags) bind(c, name='mlp_model_save_ex')
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: flags
    end function
    integer(c_int) function c_model_load(path, made) bind(c, name='mlp_model_load')
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: made
    end function
    integer(c_int) function c_load_memory(bytes, size, made) bind(c, name='mlp_model_load_memory')
      import
      integer(c_int8_t), intent(in) :: bytes(*)
      integer(c_size_t), value :: size
      type(c_ptr), intent(out) :: made
    end function
    integer(c_int) function c_dataset_save(handle, path, flags) bind(c, name='mlp_dataset_save')
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: flags
    end function
    integer(c_int) function c_dataset_load(path, made) bind(c, name='mlp_dataset_load')
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: made
    end function
    integer(c_int) function c_identify(path, kind) bind(c, name='mlp_file_identify')
      import
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), intent(inout) :: kind
    end function
    integer(c_int) function c_check_output(path, kind, flags) bind(c, name='mlp_file_check_output')
      import
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: kind, flags
    end function
    integer(c_int) function c_write(output, bytes, size) bind(c, name='mlp_output_write')
      import
      type(c_ptr), value :: output
      character(kind=c_char), intent(in) :: bytes(*)
      integer(c_size_t), value :: size
    end function
    integer(c_int) function c_commit(output) bind(c, name='mlp_output_commit')
      import
      type(c_ptr), value :: output
    end function
    integer(c_int) function c_save_memory(model, bytes, size) bind(c, name='mlp_model_save_memory')
      import
      type(c_ptr), value :: model
      type(c_ptr), intent(out) :: bytes
      integer(c_size_t), intent(out) :: size
    end function
    integer(c_int) function c_dataset_open(path, memory_budget, share, shares, dataset) &
      bind(c, name='mlp_dataset_open')
      import
      character(kind=c_char), intent(in) :: path(*)
      integer(i64), value :: memory_budget
      integer(c_int), value :: share, shares
      type(c_ptr), intent(out) :: dataset
    end function
    integer(c_int) function c_predictions_save(model, dataset, path, flags, threads, nan_rows) &
      bind(c, name='mlp_predictions_save')
      import
      type(c_ptr), value :: model, dataset
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: flags, threads
      integer(i64), intent(inout) :: nan_rows
    end function
  end interface

contains

  subroutine mlp_file_identify(path, kind, status)
    character(*), intent(in) :: path
    integer, intent(out) :: kind
    integer, intent(out), optional :: status
    integer(c_int) :: found
    found = MLP_KIND_OTHER
    call finish(c_identify(c_text(path), found), status)
    kind = found
  end subroutine

  subroutine mlp_file_check_output(path, kind, status, flags)
    character(*), intent(in) :: path
    integer, intent(in) :: kind
    integer, intent(out), optional :: status
    integer, intent(in), optional :: flags
    call finish(c_check_output(c_text(path), int(kind, c_int), or_zero(flags)), status)
  end subroutine

  subroutine mlp_output_open(path, output, status, flags)
    character(*), intent(in) :: path
    type(mlp_output), intent(out) :: output
    integer, intent(out), optional :: status
    integer, intent(in), optional :: flags
    call finish(c_output_open(c_text(path), or_zero(flags), output%handle), status)
  end subroutine

  ! Writes every character, trailing blanks too.
  subroutine mlp_output_write(output, bytes, status)
    type(mlp_output), intent(in) :: output
    character(*), intent(in) :: bytes
    integer, intent(out), optional :: status
    call finish(c_write(output%handle, bytes, len(bytes, c_size_t)), status)
  end subroutine

  subroutine mlp_output_commit(output, status)
    type(mlp_output), intent(in) :: output
    integer, intent(out), optional :: status
    call finish(c_commit(output%handle), status)
  end subroutine

  subroutine mlp_output_free(output)
    type(mlp_output), intent(inout) :: output
    call c_output_free(output%handle)
    output = mlp_output()
  end subroutine

  subroutine mlp_model_save(model, path, status, flags)
    type(mlp_model), intent(in) :: model
    character(*), intent(in) :: path
    integer, intent(out), optional :: status
    integer, intent(in), optional :: flags
    call finish(c_model_save(model%handle, c_text(path), or_zero(flags)), status)
  end subroutine

  subroutine mlp_model_load(path, model, status)
    character(*), intent(in) :: path
    type(mlp_model), intent(out) :: model
    integer, intent(out), optional :: status
    call finish(c_model_load(c_text(path), model%handle), status)
  end subroutine

  subroutine mlp_dataset_save(dataset, path, status, flags)
    type(mlp_dataset), intent(in) :: dataset
    character(*), intent(in) :: path
    integer, intent(out), optional :: status
    integer, intent(in), optional :: flags
    call finish(c_dataset_save(dataset%handle, c_text(path), or_zero(flags)), status)
  end subroutine

  subroutine mlp_dataset_load(path, dataset, status)
    character(*), intent(in) :: path
    type(mlp_dataset), intent(out) :: dataset
    integer, intent(out), optional :: status
    call finish(c_dataset_load(c_text(path), dataset%handle), status)
  end subroutine

  subroutine mlp_model_save_memory(model, bytes, status)
    type(mlp_model), intent(in) :: model
    integer(c_int8_t), intent(out), allocatable :: bytes(:)
    integer, intent(out), optional :: status
    integer(c_int8_t), pointer :: saved(:)
    type(c_ptr) :: address
    integer(c_size_t) :: size
    integer(c_int) :: code
    code = c_save_memory(model%handle, address, size)
    call finish(code, status)
    if (code /= MLP_OK) return
    call c_f_pointer(address, saved, [size])
    allocate (bytes(size), source=saved)
    call mlp_free(address)
  end subroutine

  subroutine mlp_model_load_memory(bytes, model, status)
    integer(c_int8_t), intent(in) :: bytes(:)
    type(mlp_model), intent(out) :: model
    integer, intent(out), optional :: status
    call finish(c_load_memory(bytes, size(bytes, kind=c_size_t), model%handle), status)
  end subroutine

  subroutine mlp_dataset_open(path, memory_budget, share, shares, dataset, status)
    character(*), intent(in) :: path
    integer(i64), intent(in) :: memory_budget
    integer, intent(in) :: share, shares
    type(mlp_dataset), intent(out) :: dataset
    integer, intent(out), optional :: status
    call finish(c_dataset_open(c_text(path), memory_budget, int(share, c_int), int(shares, c_int), &
                               dataset%handle), status)
  end subroutine

  subroutine mlp_predictions_save(model, dataset, path, status, flags, threads, nan_rows)
    type(mlp_model), intent(in) :: model
    type(mlp_dataset), intent(in) :: dataset
    character(*), intent(in) :: path
    integer, intent(out), optional :: status, nan_rows
    integer, intent(in), optional :: flags, threads
    integer(i64) :: count
    count = 0
    call finish(c_predictions_save(model%handle, dataset%handle, c_text(path), or_zero(flags), &
                                   or_zero(threads), count), status)
    if (present(nan_rows)) nan_rows = int(count)
  end subroutine
end module
