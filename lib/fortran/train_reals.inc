! Steps and gradients on arrays of real(wp), which reals.f90 includes once for each kind.
  private
  public :: mlp_trainer_step_targets, mlp_trainer_step_labels, mlp_trainer_gradient
  public :: mlp_trainer_accumulate

  interface mlp_trainer_step_targets
    module procedure step_targets
  end interface
  interface mlp_trainer_step_labels
    module procedure step_labels
  end interface
  interface mlp_trainer_gradient
    module procedure loss_and_gradient
  end interface
  interface mlp_trainer_accumulate
    module procedure accumulate
  end interface

contains

  ! Arrays that do not fit still go to C, as -1 rows, so that the rest of a group is not left waiting.
  subroutine step_targets(trainer, x, y, status, loss)
    type(mlp_trainer), intent(in) :: trainer
    real(wp), intent(in) :: x(:, :), y(:, :)
    integer, intent(out), optional :: status
    real(c_double), intent(out), optional :: loss
    real(c_double) :: mean
    integer(i64) :: rows
    integer(c_int) :: code
    rows = size(x, 2, i64)
    code = step(trainer, x, size(x, 1, i64), merge(rows, -1_i64, size(y, 2, i64) == rows), mean, y, &
                size(y, 1, i64))
    if (wrong_shape('y', shape(y, i64), [size(y, 1, i64), rows], status)) return
    call finish(code, status)
    if (present(loss)) loss = mean
  end subroutine

  subroutine step_labels(trainer, x, labels, status, loss)
    type(mlp_trainer), intent(in) :: trainer
    real(wp), intent(in) :: x(:, :)
    integer(c_int32_t), intent(in) :: labels(:)
    integer, intent(out), optional :: status
    real(c_double), intent(out), optional :: loss
    real(c_double) :: mean
    integer(i64) :: rows
    integer(c_int) :: code
    rows = size(x, 2, i64)
    code = step(trainer, x, size(x, 1, i64), merge(rows, -1_i64, size(labels, 1, i64) == rows), &
                mean, labels=labels)
    if (wrong_shape('labels', shape(labels, i64), [rows], status)) return
    call finish(code, status)
    if (present(loss)) loss = mean
  end subroutine

  ! On packed arrays, with either `y` and `outputs` or `labels`.
  integer(c_int) function step(trainer, x, inputs, rows, loss, y, outputs, labels)
    type(mlp_trainer), intent(in) :: trainer
    real(wp), intent(in), target :: x(*)
    integer(i64), intent(in) :: inputs, rows
    real(c_double), intent(out) :: loss
    real(wp), intent(in), target, optional :: y(*)
    integer(i64), intent(in), optional :: outputs
    integer(c_int32_t), intent(in), optional :: labels(*)
    if (present(labels)) then
      step = c_trainer_step_labels(trainer%handle, element, rows, c_loc(x), inputs, labels, loss)
    else
      step = c_trainer_step_targets(trainer%handle, element, rows, c_loc(x), inputs, c_loc(y), &
                                    outputs, loss)
    end if
  end function

  subroutine loss_and_gradient(trainer, batch, loss, gradient, status)
    type(mlp_trainer), intent(in) :: trainer
    type(mlp_dataset), intent(in) :: batch
    real(c_double), intent(out) :: loss
    real(wp), intent(out) :: gradient(:)
    integer, intent(out), optional :: status
    call finish(c_gradient_wp(trainer%handle, batch%handle, loss, gradient, &
                                   size(gradient, kind=i64)), status)
  end subroutine

  subroutine accumulate(trainer, x, dy, status, djacobian)
    type(mlp_trainer), intent(in) :: trainer
    real(wp), intent(in) :: x(:, :)
    real(wp), intent(in), optional :: dy(:, :), djacobian(:, :, :)
    integer, intent(out), optional :: status
    integer(i64) :: inputs, outputs, rows
    inputs = size(x, 1, i64)
    rows = size(x, 2, i64)
    if (.not. (present(dy) .or. present(djacobian))) then
      call refuse(MLP_ERROR_ARGUMENT, 'dy or djacobian must be given', status)
      return
    end if
    if (present(dy)) then
      outputs = size(dy, 1, i64)
      if (wrong_shape('dy', shape(dy, i64), [outputs, rows], status)) return
    end if
    if (present(djacobian)) then
      if (.not. present(dy)) outputs = size(djacobian, 2, i64)
      if (wrong_shape('djacobian', shape(djacobian, i64), [inputs, outputs, rows], status)) return
    end if
    call accumulate_packed(x, dy, djacobian)
  contains
    subroutine accumulate_packed(x, dy, djacobian)
      real(wp), intent(in), target :: x(*)
      real(wp), intent(in), target, optional :: dy(*), djacobian(*)
      type(c_ptr) :: from(2)
      from = c_null_ptr
      if (present(dy)) from(1) = c_loc(dy)
      if (present(djacobian)) from(2) = c_loc(djacobian)
      call finish(c_trainer_accumulate(trainer%handle, element, rows, c_loc(x), inputs, from(1), &
                                       outputs, from(2)), status)
    end subroutine
  end subroutine
