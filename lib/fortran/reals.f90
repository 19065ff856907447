! Fortran has no templates, so each *_reals.inc is the body of one module for each kind of real.
! Their generic names merge in the module mlp.

module mlp_f_real_calls
  use mlp_f_support
  implicit none

  interface
    integer(c_int) function c_predict_ex(model, rows, x_type, x, inputs, x_stride, y_type, y, &
                                         outputs, y_stride, threads) bind(c, name='mlp_predict_ex')
      import
      type(c_ptr), value :: model, x, y
      integer(i64), value :: rows, inputs, x_stride, outputs, y_stride
      integer(c_int), value :: x_type, y_type, threads
    end function
    integer(c_int) function c_predict_classes(model, rows, x_type, x, inputs, x_stride, classes, &
                                              threads) bind(c, name='mlp_predict_classes_ex')
      import
      type(c_ptr), value :: model, x, classes
      integer(i64), value :: rows, inputs, x_stride
      integer(c_int), value :: x_type, threads
    end function
    integer(c_int) function c_step_targets(trainer, type, rows, x, inputs, y, outputs, loss) &
      bind(c, name='mlp_trainer_step_targets')
      import
      type(c_ptr), value :: trainer, x, y
      integer(c_int), value :: type
      integer(i64), value :: rows, inputs, outputs
      real(c_double), intent(out) :: loss
    end function
    integer(c_int) function c_step_labels(trainer, type, rows, x, inputs, labels, loss) &
      bind(c, name='mlp_trainer_step_labels')
      import
      type(c_ptr), value :: trainer, x, labels
      integer(c_int), value :: type
      integer(i64), value :: rows, inputs
      real(c_double), intent(out) :: loss
    end function
  end interface
end module

module mlp_f_single
  use mlp_f_real_calls
  implicit none
  integer, parameter :: wp = c_float
  integer(c_int), parameter :: element = MLP_FLOAT32
  interface
    integer(c_int) function c_predict(model, rows, x, inputs, y, outputs) &
      bind(c, name='mlp_predict')
      import
      type(c_ptr), value :: model
      real(wp), intent(in) :: x(*)
      real(wp), intent(out) :: y(*)
      integer(i64), value :: rows, inputs, outputs
    end function
    integer(c_int) function c_jacobian(model, rows, x, inputs, y, outputs, jacobian) &
      bind(c, name='mlp_jacobian')
      import
      type(c_ptr), value :: model, x, y, jacobian
      integer(i64), value :: rows, inputs, outputs
    end function
    integer(c_int) function c_vjp(model, rows, x, inputs, v, y, outputs, result) &
      bind(c, name='mlp_vjp')
      import
      type(c_ptr), value :: model, x, v, y, result
      integer(i64), value :: rows, inputs, outputs
    end function
  end interface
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
  use mlp_f_real_calls
  implicit none
  integer, parameter :: wp = c_double
  integer(c_int), parameter :: element = MLP_FLOAT64
  interface
    integer(c_int) function c_predict(model, rows, x, inputs, y, outputs) &
      bind(c, name='mlp_predict_f64')
      import
      type(c_ptr), value :: model
      real(wp), intent(in) :: x(*)
      real(wp), intent(out) :: y(*)
      integer(i64), value :: rows, inputs, outputs
    end function
    integer(c_int) function c_jacobian(model, rows, x, inputs, y, outputs, jacobian) &
      bind(c, name='mlp_jacobian_f64')
      import
      type(c_ptr), value :: model, x, y, jacobian
      integer(i64), value :: rows, inputs, outputs
    end function
    integer(c_int) function c_vjp(model, rows, x, inputs, v, y, outputs, result) &
      bind(c, name='mlp_vjp_f64')
      import
      type(c_ptr), value :: model, x, v, y, result
      integer(i64), value :: rows, inputs, outputs
    end function
  end interface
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
