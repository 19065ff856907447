! Fortran has no templates, so each *_reals.inc is the body of one module for each kind of real.
! Their generic names merge in the module mlp.

module mlp_f_single
  use mlp_f_support, c_predict_wp => c_predict, c_spread_wp => c_predict_spread, &
    c_jacobian_wp => c_jacobian, c_vjp_wp => c_vjp, c_jvp_wp => c_jvp, c_hessian_wp => c_hessian, &
    c_hvp_wp => c_hvp, c_get_layer_wp => c_model_get_layer, c_set_layer_wp => c_model_set_layer, &
    c_get_parameters_wp => c_model_get_parameters, c_set_parameters_wp => c_model_set_parameters, &
    c_gradient_wp => c_trainer_gradient
  implicit none
  integer, parameter :: wp = c_float
  integer(c_int), parameter :: element = MLP_FLOAT32
end module

module mlp_f_dataset_single
  use mlp_f_single
  use mlp_f_matrix
  use mlp_f_dataset
  implicit none
  include 'dataset_reals.inc'
end module

module mlp_f_model_single
  use mlp_f_single
  implicit none
  include 'model_reals.inc'
end module

module mlp_f_predict_single
  use mlp_f_single
  implicit none
  include 'predict_reals.inc'
end module

module mlp_f_derivative_single
  use mlp_f_single
  implicit none
  include 'derivative_reals.inc'
end module

module mlp_f_train_single
  use mlp_f_single
  implicit none
  include 'train_reals.inc'
end module

module mlp_f_double
  use mlp_f_support, c_predict_wp => c_predict_f64, c_spread_wp => c_predict_spread_f64, &
    c_jacobian_wp => c_jacobian_f64, c_vjp_wp => c_vjp_f64, c_jvp_wp => c_jvp_f64, &
    c_hessian_wp => c_hessian_f64, c_hvp_wp => c_hvp_f64, &
    c_get_layer_wp => c_model_get_layer_f64, c_set_layer_wp => c_model_set_layer_f64, &
    c_get_parameters_wp => c_model_get_parameters_f64, &
    c_set_parameters_wp => c_model_set_parameters_f64, c_gradient_wp => c_trainer_gradient_f64
  implicit none
  integer, parameter :: wp = c_double
  integer(c_int), parameter :: element = MLP_FLOAT64
end module

module mlp_f_dataset_double
  use mlp_f_double
  use mlp_f_matrix
  use mlp_f_dataset
  implicit none
  include 'dataset_reals.inc'
end module

module mlp_f_model_double
  use mlp_f_double
  implicit none
  include 'model_reals.inc'
end module

module mlp_f_predict_double
  use mlp_f_double
  implicit none
  include 'predict_reals.inc'
end module

module mlp_f_derivative_double
  use mlp_f_double
  implicit none
  include 'derivative_reals.inc'
end module

module mlp_f_train_double
  use mlp_f_double
  implicit none
  include 'train_reals.inc'
end module
