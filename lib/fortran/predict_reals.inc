! Prediction and derivatives for real(wp), which reals.f90 includes once for each kind.
! Each comes for one sample, and for many with the sample as the last dimension.
  private
  public :: mlp_predict, mlp_predict_classes, mlp_jacobian, mlp_vjp

  interface mlp_predict
    module procedure predict_one, predict_many, predict_one_output
  end interface
  interface mlp_predict_classes
    module procedure classify_one, classify_many
  end interface
  interface mlp_jacobian
    module procedure jacobian_one, jacobian_many
  end interface
  interface mlp_vjp
    module procedure vjp_one, vjp_many
  end interface

contains

  subroutine predict_one(model, x, y, status)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in), contiguous, target :: x(:)
    real(wp), intent(out), contiguous, target :: y(:)
    integer, intent(out), optional :: status
    integer(c_int) :: code
    code = c_predict(model%handle, 1_i64, c_loc(x), size(x, kind=i64), c_loc(y), size(y, kind=i64))
    ! The smallest networks take tens of nanoseconds, so one more call would show.
    if (present(status)) status = code
    if (code /= MLP_OK) call finish(code, status)
  end subroutine

  subroutine predict_many(model, x, y, status, threads)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in), contiguous, target :: x(:, :)
    real(wp), intent(out), contiguous, target :: y(:, :)
    integer, intent(out), optional :: status
    integer, intent(in), optional :: threads
    integer(i64) :: inputs, outputs, rows
    inputs = size(x, 1, i64)
    outputs = size(y, 1, i64)
    rows = size(x, 2, i64)
    if (misfits('y', shape(y, i64), [outputs, rows], status)) return
    call finish(c_predict_ex(model%handle, rows, element, c_loc(x), inputs, inputs, element, &
                             c_loc(y), outputs, outputs, or_zero(threads)), status)
  end subroutine

  subroutine predict_one_output(model, x, y, status, threads)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in), contiguous :: x(:, :)
    real(wp), intent(out), contiguous, target :: y(:)
    integer, intent(out), optional :: status
    integer, intent(in), optional :: threads
    real(wp), contiguous, pointer :: y_rows(:, :)
    y_rows(1:1, 1:size(y)) => y
    call predict_many(model, x, y_rows, status, threads)
  end subroutine

  subroutine classify_one(model, x, class, status)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in), contiguous, target :: x(:)
    integer(c_int32_t), intent(out), target :: class
    integer, intent(out), optional :: status
    call finish(c_predict_classes(model%handle, 1_i64, element, c_loc(x), size(x, kind=i64), &
                                  size(x, kind=i64), c_loc(class), 1_c_int), status)
  end subroutine

  subroutine classify_many(model, x, classes, status, threads)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in), contiguous, target :: x(:, :)
    integer(c_int32_t), intent(out), contiguous, target :: classes(:)
    integer, intent(out), optional :: status
    integer, intent(in), optional :: threads
    if (misfits('classes', shape(classes, i64), [size(x, 2, i64)], status)) return
    call finish(c_predict_classes(model%handle, size(x, 2, i64), element, c_loc(x), size(x, 1, i64), &
                                  size(x, 1, i64), c_loc(classes), or_zero(threads)), status)
  end subroutine

  subroutine jacobian_one(model, x, jacobian, status, y)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in), contiguous, target :: x(:)
    real(wp), intent(out), contiguous, target :: jacobian(:, :)
    integer, intent(out), optional :: status
    real(wp), intent(out), contiguous, target, optional :: y(:)
    integer(i64) :: inputs, outputs
    type(c_ptr) :: y_address
    inputs = size(x, kind=i64)
    outputs = size(jacobian, 2, i64)
    if (misfits('jacobian', shape(jacobian, i64), [inputs, outputs], status)) return
    y_address = c_null_ptr
    if (present(y)) then
      if (misfits('y', shape(y, i64), [outputs], status)) return
      y_address = c_loc(y)
    end if
    call finish(c_jacobian(model%handle, 1_i64, c_loc(x), inputs, y_address, outputs, &
                           c_loc(jacobian)), status)
  end subroutine

  subroutine jacobian_many(model, x, jacobian, status, y)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in), contiguous, target :: x(:, :)
    real(wp), intent(out), contiguous, target :: jacobian(:, :, :)
    integer, intent(out), optional :: status
    real(wp), intent(out), contiguous, target, optional :: y(:, :)
    integer(i64) :: inputs, outputs, rows
    type(c_ptr) :: y_address
    inputs = size(x, 1, i64)
    outputs = size(jacobian, 2, i64)
    rows = size(x, 2, i64)
    if (misfits('jacobian', shape(jacobian, i64), [inputs, outputs, rows], status)) return
    y_address = c_null_ptr
    if (present(y)) then
      if (misfits('y', shape(y, i64), [outputs, rows], status)) return
      y_address = c_loc(y)
    end if
    call finish(c_jacobian(model%handle, rows, c_loc(x), inputs, y_address, outputs, &
                           c_loc(jacobian)), status)
  end subroutine

  subroutine vjp_one(model, x, v, result, status, y)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in), contiguous, target :: x(:), v(:)
    real(wp), intent(out), contiguous, target :: result(:)
    integer, intent(out), optional :: status
    real(wp), intent(out), contiguous, target, optional :: y(:)
    type(c_ptr) :: y_address
    if (misfits('result', shape(result, i64), shape(x, i64), status)) return
    y_address = c_null_ptr
    if (present(y)) then
      if (misfits('y', shape(y, i64), shape(v, i64), status)) return
      y_address = c_loc(y)
    end if
    call finish(c_vjp(model%handle, 1_i64, c_loc(x), size(x, kind=i64), c_loc(v), y_address, &
                      size(v, kind=i64), c_loc(result)), status)
  end subroutine

  subroutine vjp_many(model, x, v, result, status, y)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in), contiguous, target :: x(:, :), v(:, :)
    real(wp), intent(out), contiguous, target :: result(:, :)
    integer, intent(out), optional :: status
    real(wp), intent(out), contiguous, target, optional :: y(:, :)
    type(c_ptr) :: y_address
    if (misfits('v', shape(v, i64), [size(v, 1, i64), size(x, 2, i64)], status)) return
    if (misfits('result', shape(result, i64), shape(x, i64), status)) return
    y_address = c_null_ptr
    if (present(y)) then
      if (misfits('y', shape(y, i64), shape(v, i64), status)) return
      y_address = c_loc(y)
    end if
    call finish(c_vjp(model%handle, size(x, 2, i64), c_loc(x), size(x, 1, i64), c_loc(v), y_address, &
                      size(v, 1, i64), c_loc(result)), status)
  end subroutine
