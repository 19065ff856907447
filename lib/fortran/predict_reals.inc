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
    real(wp), intent(in) :: x(:)
    real(wp), intent(out) :: y(:)
    integer, intent(out), optional :: status
    ! The smallest networks take tens of nanoseconds: even unused, the code that packs would show.
    if (is_contiguous(x) .and. is_contiguous(y)) then
      call finish(c_predict_wp(model%handle, 1_i64, x, size(x, kind=i64), y, size(y, kind=i64)), &
                  status)
    else
      call predict_strided(model, x, y, status)
    end if
  end subroutine

  subroutine predict_strided(model, x, y, status)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:)
    real(wp), intent(out) :: y(:)
    integer, intent(out), optional :: status
    call finish(predict(model, x, [shape(x, i64), 1_i64], y, size(y, kind=i64), 1_c_int), status)
  end subroutine

  subroutine predict_many(model, x, y, status, threads)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:, :)
    real(wp), intent(out) :: y(:, :)
    integer, intent(out), optional :: status
    integer, intent(in), optional :: threads
    if (wrong_shape('y', shape(y, i64), [size(y, 1, i64), size(x, 2, i64)], status)) return
    call finish(predict(model, x, shape(x, i64), y, size(y, 1, i64), or_zero(threads)), status)
  end subroutine

  subroutine predict_one_output(model, x, y, status, threads)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:, :)
    real(wp), intent(out) :: y(:)
    integer, intent(out), optional :: status
    integer, intent(in), optional :: threads
    if (wrong_shape('y', shape(y, i64), [size(x, 2, i64)], status)) return
    call finish(predict(model, x, shape(x, i64), y, 1_i64, or_zero(threads)), status)
  end subroutine

  subroutine classify_one(model, x, class, status)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:)
    integer(c_int32_t), intent(out) :: class
    integer, intent(out), optional :: status
    integer(c_int32_t) :: classes(1)
    call finish(classify(model, x, [shape(x, i64), 1_i64], classes, 1_c_int), status)
    class = classes(1)
  end subroutine

  subroutine classify_many(model, x, classes, status, threads)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:, :)
    integer(c_int32_t), intent(out) :: classes(:)
    integer, intent(out), optional :: status
    integer, intent(in), optional :: threads
    if (wrong_shape('classes', shape(classes, i64), [size(x, 2, i64)], status)) return
    call finish(classify(model, x, shape(x, i64), classes, or_zero(threads)), status)
  end subroutine

  subroutine jacobian_one(model, x, jacobian, status, y)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:)
    real(wp), intent(out) :: jacobian(:, :)
    integer, intent(out), optional :: status
    real(wp), intent(out), optional :: y(:)
    integer(i64) :: outputs
    outputs = size(jacobian, 2, i64)
    if (wrong_shape('jacobian', shape(jacobian, i64), [size(x, kind=i64), outputs], status)) return
    if (present(y)) then
      if (wrong_shape('y', shape(y, i64), [outputs], status)) return
    end if
    call finish(differentiate(model, x, [shape(x, i64), 1_i64], outputs, jacobian, y), status)
  end subroutine

  subroutine jacobian_many(model, x, jacobian, status, y)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:, :)
    real(wp), intent(out) :: jacobian(:, :, :)
    integer, intent(out), optional :: status
    real(wp), intent(out), optional :: y(:, :)
    integer(i64) :: outputs, rows
    outputs = size(jacobian, 2, i64)
    rows = size(x, 2, i64)
    if (wrong_shape('jacobian', shape(jacobian, i64), [size(x, 1, i64), outputs, rows], &
                    status)) return
    if (present(y)) then
      if (wrong_shape('y', shape(y, i64), [outputs, rows], status)) return
    end if
    call finish(differentiate(model, x, shape(x, i64), outputs, jacobian, y), status)
  end subroutine

  subroutine vjp_one(model, x, v, result, status, y)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:), v(:)
    real(wp), intent(out) :: result(:)
    integer, intent(out), optional :: status
    real(wp), intent(out), optional :: y(:)
    if (wrong_shape('result', shape(result, i64), shape(x, i64), status)) return
    if (present(y)) then
      if (wrong_shape('y', shape(y, i64), shape(v, i64), status)) return
    end if
    call finish(differentiate(model, x, [shape(x, i64), 1_i64], size(v, kind=i64), result, y, v), &
                status)
  end subroutine

  subroutine vjp_many(model, x, v, result, status, y)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:, :), v(:, :)
    real(wp), intent(out) :: result(:, :)
    integer, intent(out), optional :: status
    real(wp), intent(out), optional :: y(:, :)
    if (wrong_shape('v', shape(v, i64), [size(v, 1, i64), size(x, 2, i64)], status)) return
    if (wrong_shape('result', shape(result, i64), shape(x, i64), status)) return
    if (present(y)) then
      if (wrong_shape('y', shape(y, i64), shape(v, i64), status)) return
    end if
    call finish(differentiate(model, x, shape(x, i64), size(v, 1, i64), result, y, v), status)
  end subroutine

  ! The rest take packed arrays. `extents` are the inputs and the rows of `x`.

  integer(c_int) function predict(model, x, extents, y, outputs, threads)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in), target :: x(*)
    real(wp), intent(out), target :: y(*)
    integer(i64), intent(in) :: extents(2), outputs
    integer(c_int), intent(in) :: threads
    predict = c_predict_ex(model%handle, extents(2), element, c_loc(x), extents(1), extents(1), &
                           element, c_loc(y), outputs, outputs, threads)
  end function

  integer(c_int) function classify(model, x, extents, classes, threads)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in), target :: x(*)
    integer(i64), intent(in) :: extents(2)
    integer(c_int32_t), intent(out) :: classes(*)
    integer(c_int), intent(in) :: threads
    classify = c_predict_classes_ex(model%handle, extents(2), element, c_loc(x), extents(1), &
                                 extents(1), classes, threads)
  end function

  ! The Jacobians or, given `v`, their products with it.
  integer(c_int) function differentiate(model, x, extents, outputs, result, y, v)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in), target :: x(*)
    integer(i64), intent(in) :: extents(2), outputs
    real(wp), intent(out), target :: result(*)
    real(wp), intent(out), target, optional :: y(*)
    real(wp), intent(in), target, optional :: v(*)
    type(c_ptr) :: to
    to = c_null_ptr
    if (present(y)) to = c_loc(y)
    if (present(v)) then
      differentiate = c_vjp_wp(model%handle, extents(2), c_loc(x), extents(1), c_loc(v), to, &
                               outputs, c_loc(result))
    else
      differentiate = c_jacobian_wp(model%handle, extents(2), c_loc(x), extents(1), to, outputs, &
                                    c_loc(result))
    end if
  end function
