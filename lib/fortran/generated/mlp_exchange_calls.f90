! Written by generate.py from the C headers. Do not edit.
module mlp_exchange_f_calls
  use mlp_f_support
  use mlp_exchange_c
  implicit none
  private
  public :: mlp_import
  public :: mlp_import_as
  public :: mlp_import_has_guessed_task
  public :: mlp_import_data_file
  public :: mlp_export
  public :: mlp_export_summary

contains

  subroutine mlp_import(path, model, status)
    character(*), intent(in) :: path
    type(mlp_model), intent(out) :: model
    integer, intent(out), optional :: status
    call finish(c_import(c_text(path), model%handle), status)
  end subroutine

  subroutine mlp_import_as(path, task, names, model, status, flags)
    character(*), intent(in) :: path
    character(*), intent(in) :: task
    type(mlp_schema), intent(in) :: names
    integer, intent(in), optional :: flags
    type(mlp_model), intent(out) :: model
    integer, intent(out), optional :: status
    call finish(c_import_as(c_text(path), c_text(task), names%handle, or_zero(flags), &
        model%handle), status)
  end subroutine

  pure logical function mlp_import_has_guessed_task()
    mlp_import_has_guessed_task = c_import_has_guessed_task() > 0
  end function

  function mlp_import_data_file(index) result(string)
    integer, intent(in) :: index
    character(text_length(c_import_data_file(int(index, c_int64_t)))) :: string
    call copy_text(c_import_data_file(int(index, c_int64_t)), string)
  end function

  subroutine mlp_export(model, path, status, flags)
    type(mlp_model), intent(in) :: model
    character(*), intent(in) :: path
    integer, intent(in), optional :: flags
    integer, intent(out), optional :: status
    call finish(c_export(model%handle, c_text(path), or_zero(flags)), status)
  end subroutine

  function mlp_export_summary() result(string)
    character(text_length(c_export_summary())) :: string
    call copy_text(c_export_summary(), string)
  end function
end module
