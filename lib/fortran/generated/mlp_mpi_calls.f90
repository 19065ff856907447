! Written by generate.py from the C headers. Do not edit.
module mlp_mpi_f_calls
  use mlp_f_support
  use mlp_mpi_c
  implicit none
  private
  public :: mlp_mpi_model_load
  public :: mlp_mpi_model_save
  public :: mlp_mpi_train
  public :: mlp_mpi_trainer_create

contains

  subroutine mlp_mpi_model_load(comm, path, model, status)
    integer, intent(in) :: comm
    character(*), intent(in) :: path
    type(mlp_model), intent(out) :: model
    integer, intent(out), optional :: status
    call finish(c_mpi_model_load_f(int(comm, c_int), c_text(path), model%handle), status)
  end subroutine

  subroutine mlp_mpi_model_save(comm, model, path, status)
    integer, intent(in) :: comm
    type(mlp_model), intent(in) :: model
    character(*), intent(in) :: path
    integer, intent(out), optional :: status
    call finish(c_mpi_model_save_f(int(comm, c_int), model%handle, c_text(path)), status)
  end subroutine

  subroutine mlp_mpi_train(comm, share, options, model, status)
    integer, intent(in) :: comm
    type(mlp_dataset), intent(in) :: share
    type(mlp_options), intent(in), optional :: options
    type(mlp_model), intent(out) :: model
    integer, intent(out), optional :: status
    call finish(c_mpi_train_f(int(comm, c_int), share%handle, or_no_options(options), &
        model%handle), status)
  end subroutine

  subroutine mlp_mpi_trainer_create(comm, model, options, trainer, status)
    integer, intent(in) :: comm
    type(mlp_model), intent(in) :: model
    type(mlp_options), intent(in), optional :: options
    type(mlp_trainer), intent(out) :: trainer
    integer, intent(out), optional :: status
    call finish(c_mpi_trainer_create_f(int(comm, c_int), model%handle, or_no_options(options), &
        trainer%handle), status)
  end subroutine
end module
