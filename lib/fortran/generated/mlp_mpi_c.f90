! Written by generate.py from the C headers. Do not edit.
module mlp_mpi_c
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    integer(c_int) function c_mpi_agree_f(comm, status) bind(c, name='mlp_mpi_agree_f')
      import
      integer(c_int), value :: comm, status
    end function
    integer(c_int) function c_mpi_dataset_open_f(comm, path, memory_budget, dataset) bind(c, &
        name='mlp_mpi_dataset_open_f')
      import
      integer(c_int), value :: comm
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int64_t), value :: memory_budget
      type(c_ptr), intent(inout) :: dataset
    end function
    integer(c_int) function c_mpi_model_broadcast_f(comm, root, model) bind(c, &
        name='mlp_mpi_model_broadcast_f')
      import
      integer(c_int), value :: comm, root
      type(c_ptr), intent(inout) :: model
    end function
    integer(c_int) function c_mpi_model_load_f(comm, path, model) bind(c, &
        name='mlp_mpi_model_load_f')
      import
      integer(c_int), value :: comm
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(inout) :: model
    end function
    integer(c_int) function c_mpi_model_save_f(comm, model, path) bind(c, &
        name='mlp_mpi_model_save_f')
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: model
      character(kind=c_char), intent(in) :: path(*)
    end function
    integer(c_int) function c_mpi_train_f(comm, share, options, model) bind(c, &
        name='mlp_mpi_train_f')
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: share, options
      type(c_ptr), intent(inout) :: model
    end function
    integer(c_int) function c_mpi_trainer_create_f(comm, model, options, trainer) bind(c, &
        name='mlp_mpi_trainer_create_f')
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: model, options
      type(c_ptr), intent(inout) :: trainer
    end function
  end interface
end module
