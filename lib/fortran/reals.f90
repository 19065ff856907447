! Fortran has no templates, so each *_reals.inc is the body of one module for each kind of real.
! Their generic names merge in the module mlp.

module mlp_f_single
  use mlp_f_support, c_predict_wp => c_predict, c_jacobian_wp => c_jacobian, c_vjp_wp => c_vjp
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

module mlp_f_predict_single
  use mlp_f_single
  implicit none
  include 'predict_reals.inc'
end module

module mlp_f_train_single
  use mlp_f_single
  implicit none
  include 'train_reals.inc'
end module

module mlp_f_double
  use mlp_f_support, c_predict_wp => c_predict_f64, c_jacobian_wp => c_jacobian_f64, &
    c_vjp_wp => c_vjp_f64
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

module mlp_f_predict_double
  use mlp_f_double
  implicit none
  include 'predict_reals.inc'
end module

module mlp_f_train_double
  use mlp_f_double
  implicit none
  include 'train_reals.inc'
end module
