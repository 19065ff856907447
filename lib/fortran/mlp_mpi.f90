! Data-parallel training (mpi.h), along with all of the module mlp. A communicator is an integer
! handle, as from `use mpi`; with `use mpi_f08`, pass comm%MPI_VAL.
include 'generated/mlp_mpi_c.f90'
include 'generated/mlp_mpi_calls.f90'

module mlp_f_mpi
  use mlp_f_support
  use mlp_mpi_c
  implicit none
  private
  public :: mlp_mpi_agree, mlp_mpi_dataset_open, mlp_mpi_model_broadcast

contains

  subroutine mlp_mpi_agree(comm, status)
    integer, intent(in) :: comm
    integer, intent(inout) :: status
    status = c_mpi_agree_f(int(comm, c_int), int(status, c_int))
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
    call finish(c_mpi_dataset_open_f(int(comm, c_int), c_text(path), budget, dataset%handle), status)
  end subroutine

  subroutine mlp_mpi_model_broadcast(comm, root, model, status)
    integer, intent(in) :: comm, root
    type(mlp_model), intent(inout) :: model
    integer, intent(out), optional :: status
    call finish(c_mpi_model_broadcast_f(int(comm, c_int), int(root, c_int), model%handle), status)
  end subroutine
end module

module mlp_mpi
  use mlp
  use mlp_mpi_f_calls
  use mlp_f_mpi
end module
