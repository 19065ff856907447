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
