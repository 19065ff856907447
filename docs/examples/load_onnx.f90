! Loads the ONNX or Keras file that the first argument names, and predicts one row in float64.
program load_onnx
  use mlp_exchange
  implicit none
  character(4096) :: path
  type(mlp_model) :: model
  double precision, allocatable :: x(:), y(:)
  integer :: output

  call get_command_argument(1, path)
  call mlp_import(path, model)
  call mlp_model_set_precision(model, 'float64')
  allocate (x(mlp_model_inputs(model)), source=1d0)
  allocate (y(mlp_model_outputs(model)))
  call mlp_predict(model, x, y)
  do output = 1, mlp_schema_targets(mlp_model_schema(model))
    print *, mlp_schema_target_name(mlp_model_schema(model), output - 1)
  end do
  print *, y
  call mlp_model_free(model)
end program
