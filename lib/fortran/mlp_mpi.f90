! Data-parallel training (mpi.h), along with all of the module mlp. A communicator is an integer
! handle, as from `use mpi`; with `use mpi_f08`, pass comm%MPI_VAL.
module mlp_f_mpi
  use mlp_f_support
  implicit none
  private
  public :: mlp_mpi_agree, mlp_mpi_dataset_open, mlp_mpi_model_broadcast, mlp_mpi_model_load
  public :: mlp_mpi_model_save, mlp_mpi_train, mlp_mpi_trainer_create

  interface
    integer(c_int) function c_train(comm, from, options, made) bind(c, name='mlp_mpi_train_f')
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: from, options
      type(c_ptr), intent(out) :: made
    end function
    integer(c_int) function c_trainer_create(comm, from, options, made) &
      bind(c, name='mlp_mpi_trainer_create_f')
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: from, options
      type(c_ptr), intent(out) :: made
    end function
    integer(c_int) function c_agree(comm, status) bind(c, name='mlp_mpi_agree_f')
      import
      integer(c_int), value :: comm, status
    end function
    integer(c_int) function c_open(comm, path, memory_budget, dataset) &
      bind(c, name='mlp_mpi_dataset_open_f')
      import
      integer(c_int), value :: comm
      character(kind=c_char), intent(in) :: path(*)
      integer(i64), value :: memory_budget
      type(c_ptr), intent(out) :: dataset
    end function
    integer(c_int) function c_broadcast(comm, root, model) bind(c, name='mlp_mpi_model_broadcast_f')
      import
      integer(c_int), value :: comm, root
      type(c_ptr), intent(inout) :: model
    end function
    integer(c_int) function c_load(comm, path, model) bind(c, name='mlp_mpi_model_load_f')
      import
      integer(c_int), value :: comm
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: model
    end function
    integer(c_int) function c_save(comm, model, path) bind(c, name='mlp_mpi_model_save_f')
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: model
      character(kind=c_char), intent(in) :: path(*)
    end function
  end interface

contains

  subroutine mlp_mpi_agree(comm, status)
    integer, intent(in) :: comm
    integer, intent(inout) :: status
    status = c_agree(int(comm, c_int), int(status, c_int))
  end subroutine

  subroutine mlp_mpi_dataset_open(comm, path, dataset, status, memory_budget)
    integer, intent(in) :: comm
    character(*), intent(in) :: path
    type(mlp_dataset), intent(out) :: dataset
    integer, intent(out), optional :: status
    integer(i64), intent(in), optional :: memory_budget
    integer(i64) :: budget
    budget = 0
    if (present(memory_budget)) budget = memory_budget
    call finish(c_open(int(comm, c_int), c_text(path), budget, dataset%handle), status)
  end subroutine

  subroutine mlp_mpi_model_broadcast(comm, root, model, status)
    integer, intent(in) :: comm, root
    type(mlp_model), intent(inout) :: model
    integer, intent(out), optional :: status
    call finish(c_broadcast(int(comm, c_int), int(root, c_int), model%handle), status)
  end subroutine

  subroutine mlp_mpi_model_load(comm, path, model, status)
    integer, intent(in) :: comm
    character(*), intent(in) :: path
    type(mlp_model), intent(out) :: model
    integer, intent(out), optional :: status
    call finish(c_load(int(comm, c_int), c_text(path), model%handle), status)
  end subroutine

  subroutine mlp_mpi_model_save(comm, model, path, status)
    integer, intent(in) :: comm
    type(mlp_model), intent(in) :: model
    character(*), intent(in) :: path
    integer, intent(out), optional :: status
    call finish(c_save(int(comm, c_int), model%handle, c_text(path)), status)
  end subroutine

  subroutine mlp_mpi_train(comm, share, options, model, status)
    integer, intent(in) :: comm
    type(mlp_dataset), intent(in) :: share
    type(mlp_options), intent(in), optional :: options
    type(mlp_model), intent(out) :: model
    integer, intent(out), optional :: status
    call finish(c_train(int(comm, c_int), share%handle, or_no_options(options), model%handle), status)
  end subroutine

  subroutine mlp_mpi_trainer_create(comm, model, options, trainer, status)
    integer, intent(in) :: comm
    type(mlp_model), intent(in) :: model
    type(mlp_options), intent(in), optional :: options
    type(mlp_trainer), intent(out) :: trainer
    integer, intent(out), optional :: status
    call finish(c_trainer_create(int(comm, c_int), model%handle, or_no_options(options), &
                                 trainer%handle), status)
  end subroutine
end module

module mlp_mpi
  use mlp
  use mlp_f_mpi
end module
