! libmlp for Fortran 2008: the one module to use. It has the names of the C headers, which say what
! each call does; docs/fortran.md says how the arguments differ.
! This is the only file to compile: it includes the others.
include 'generated/constants.f90'
include 'generated/mlp_c.f90'
include 'types.f90'
include 'support.f90'
include 'generated/mlp_calls.f90'
include 'base.f90'
include 'options.f90'
include 'schema.f90'
include 'matrix.f90'
include 'dataset.f90'
include 'graph.f90'
include 'model.f90'
include 'predict.f90'
include 'train.f90'
include 'reals.f90'
include 'files.f90'

module mlp
  use mlp_f_types
  use mlp_f_calls
  use mlp_f_base
  use mlp_f_options
  use mlp_f_schema
  use mlp_f_dataset
  use mlp_f_dataset_single
  use mlp_f_dataset_double
  use mlp_f_graph
  use mlp_f_model
  use mlp_f_model_single
  use mlp_f_model_double
  use mlp_f_predict
  use mlp_f_predict_single
  use mlp_f_predict_double
  use mlp_f_derivative_single
  use mlp_f_derivative_double
  use mlp_f_train
  use mlp_f_train_single
  use mlp_f_train_double
  use mlp_f_files
  implicit none
  private :: dataset_copies, trainer_callbacks, use_features, use_targets, use_weights
  private :: use_derivatives
end module
