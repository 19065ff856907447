! One optimizer step on arrays of real(wp), which reals.f90 includes once for each kind.
  private
  public :: mlp_trainer_step_targets, mlp_trainer_step_labels

  interface mlp_trainer_step_targets
    module procedure step_targets
  end interface
  interface mlp_trainer_step_labels
    module procedure step_labels
  end interface

contains

  subroutine step_targets(trainer, x, y, status, loss)
    type(mlp_trainer), intent(in) :: trainer
    real(wp), intent(in), contiguous, target :: x(:, :), y(:, :)
    integer, intent(out), optional :: status
    real(c_double), intent(out), optional :: loss
    real(c_double) :: mean
    if (misfits('y', shape(y, i64), [size(y, 1, i64), size(x, 2, i64)], status)) return
    call finish(c_step_targets(trainer%handle, element, size(x, 2, i64), c_loc(x), size(x, 1, i64), &
                               c_loc(y), size(y, 1, i64), mean), status)
    if (present(loss)) loss = mean
  end subroutine

  subroutine step_labels(trainer, x, labels, status, loss)
    type(mlp_trainer), intent(in) :: trainer
    real(wp), intent(in), contiguous, target :: x(:, :)
    integer(c_int32_t), intent(in), contiguous, target :: labels(:)
    integer, intent(out), optional :: status
    real(c_double), intent(out), optional :: loss
    real(c_double) :: mean
    if (misfits('labels', shape(labels, i64), [size(x, 2, i64)], status)) return
    call finish(c_step_labels(trainer%handle, element, size(x, 2, i64), c_loc(x), size(x, 1, i64), &
                              c_loc(labels), mean), status)
    if (present(loss)) loss = mean
  end subroutine
