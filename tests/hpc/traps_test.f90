! Built with -ffpe-trap=invalid,zero,overflow, as solvers often are: a NaN in the data must give a
! status, never SIGFPE.
program traps
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use checks
  use mlp
  implicit none
  integer, parameter :: rows = 64
  real(real64), parameter :: nan = transfer(-1_int64, 0.0_real64)
  real(real64) :: x(2, rows), y(1, rows), slopes(2, rows), p(1, rows), j(2, 1, rows), h(2, 2, 1, rows)
  type(mlp_dataset) :: dataset
  type(mlp_options) :: options
  type(mlp_schema) :: schema
  type(mlp_model) :: model
  type(mlp_trainer) :: trainer
  type(mlp_metrics) :: metrics
  integer :: status, outside(rows), i

  call mlp_options_create(options)
  call mlp_options_set(options, 'epochs', 2)

  call make_rows()
  x(1, 7) = nan
  call train()
  call expect_error(status, MLP_ERROR_DATA, 'row 6')
  call make_rows()
  y(1, 9) = nan
  call train()
  call expect_error(status, MLP_ERROR_DATA, 'row 8')

  call make_rows()
  slopes(1, 3) = nan
  call train(derivatives=slopes)
  call expect(status == MLP_OK, 'an unknown derivative')
  x(1, 7) = nan
  call mlp_predict(model, x, p, status)
  call expect(status == MLP_NAN_ROWS, 'a NaN row')
  call mlp_hessian(model, x, h, status, p, j)
  call expect(status == MLP_NAN_ROWS, 'derivatives of a NaN row')
  call mlp_find_extrapolation(model, x, outside, status)
  call mlp_trainer_create(model, trainer=trainer)
  call mlp_trainer_step_targets(trainer, x, y, status)
  call expect(status /= MLP_OK, 'a step on a NaN')
  call mlp_trainer_accumulate(trainer, x, y, status)
  call expect(status /= MLP_OK, 'an adjoint at a NaN')
  call mlp_trainer_free(trainer)

  call mlp_schema_create(schema)
  call mlp_schema_add_column(schema, 'size', has_gaps=.true.)
  call mlp_schema_add_column(schema, 'colour', categories=['red  ', 'green'], has_gaps=.true.)
  x(2, 5) = nan
  call train(schema)
  call expect(status == MLP_OK, 'declared gaps')
  call mlp_predict_dataset(model, dataset, 0, p, status)
  call expect(status == MLP_OK, 'predictions with gaps')
  call mlp_evaluate(model, dataset, metrics, status)
  call expect(status == MLP_OK, 'scores with gaps')

  call make_rows()
  call mlp_options_set(options, 'scale', 'log')
  call train()
  call expect(status == MLP_ERROR_DATA, 'the logarithm of zero')

  call mlp_metrics_free(metrics)
  call mlp_schema_free(schema)
  call mlp_model_free(model)
  call mlp_dataset_free(dataset)
  call mlp_options_free(options)
  if (failures > 0) error stop 1

contains

  subroutine make_rows()
    call random_number(x)
    x(2, :) = [(mod(i, 2), i=1, rows)]
    y(1, :) = sum(x, 1)
    slopes = 1
  end subroutine

  subroutine train(names, derivatives)
    type(mlp_schema), intent(in), optional :: names
    real(real64), intent(in), optional :: derivatives(:, :)
    call mlp_model_free(model)
    call mlp_dataset_free(dataset)
    call mlp_dataset_create(x, dataset)
    call mlp_dataset_set_targets(dataset, y)
    if (present(names)) call mlp_dataset_set_schema(dataset, names)
    if (present(derivatives)) call mlp_dataset_set_derivatives(dataset, derivatives)
    call mlp_train(dataset, options, model, status)
  end subroutine
end program
