! Each call of the module mlp_mpi, on a communicator whose ranks run backwards.
program mpi_bindings
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use checks
  use mlp_mpi
  implicit none
  type(MPI_Comm) :: backwards
  type(mlp_dataset) :: dataset
  type(mlp_options) :: options
  type(mlp_model) :: model
  type(mlp_trainer) :: trainer
  real(real64) :: x(1, 200), y(1)
  integer :: comm, rank, status, i

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, backwards)
  call MPI_Comm_rank(backwards, rank)
  comm = backwards%MPI_VAL

  x(1, :) = [(i/200.0_real64, i=1, 200)]
  call mlp_dataset_create(x, dataset)
  call mlp_dataset_set_targets(dataset, 3*x + 1)
  status = MLP_OK
  if (rank == 0) call mlp_dataset_save(dataset, 'shares.h5', status)
  call mlp_mpi_agree(comm, status)
  call mlp_dataset_free(dataset)
  call mlp_mpi_dataset_open(comm, 'shares.h5', dataset)
  call mlp_dataset_read(dataset, 0, x(:, :1))
  call expect(nint(200*x(1, 1)) == 1 + 100*rank, 'the share of this communicator''s rank')

  call mlp_options_create(options)
  call mlp_options_set(options, 'hidden', 'none')
  call mlp_options_set(options, 'optimizer', 'lbfgs')
  call mlp_mpi_train(comm, dataset, options, model)
  call mlp_mpi_trainer_create(comm, model, trainer=trainer)
  call mlp_trainer_fit(trainer, dataset)
  call expect(nint(mlp_trainer_statistic(trainer, 'training_rows') + &
                   mlp_trainer_statistic(trainer, 'validation_rows')) == 200, 'the rows of all ranks')
  call mlp_trainer_free(trainer)
  call mlp_mpi_model_save(comm, model, 'shared.h5')
  call mlp_model_free(model)
  call mlp_mpi_model_load(comm, 'shared.h5', model)
  if (rank /= 1) call mlp_model_free(model)
  call mlp_mpi_model_broadcast(comm, 1, model)
  call mlp_predict(model, [0.5_real64], y)
  call expect(abs(y(1) - 2.5) < 1e-2, 'the prediction')
  call mlp_model_free(model)

  status = MLP_OK
  if (rank == 1) status = mlp_set_error(MLP_ERROR_DATA, 'a bad cell')
  call mlp_mpi_agree(comm, status)
  call expect_error(status, merge(MLP_ERROR_DATA, MLP_ERROR_GROUP, rank == 1), 'a bad cell')

  call mlp_options_free(options)
  call mlp_dataset_free(dataset)
  call MPI_Comm_free(backwards)
  call MPI_Finalize()
  if (failures > 0) error stop 1
end program
