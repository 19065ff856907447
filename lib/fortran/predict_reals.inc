! Prediction for real(wp), which reals.f90 includes once for each kind.
! Each comes for one sample, and for many with the sample as the last dimension.
  private
  public :: mlp_predict, mlp_predict_classes, mlp_predict_spread, mlp_find_extrapolation

  interface mlp_predict
    module procedure predict_one, predict_many, predict_one_output
  end interface
  interface mlp_predict_classes
    module procedure classify_one, classify_many
  end interface
  interface mlp_predict_spread
    module procedure spread_one, spread_many
  end interface
  interface mlp_find_extrapolation
    module procedure extrapolation_one, extrapolation_many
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

  subroutine spread_one(model, x, y, spread, status)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:)
    real(wp), intent(out) :: y(:), spread(:)
    integer, intent(out), optional :: status
    if (wrong_shape('spread', shape(spread, i64), shape(y, i64), status)) return
    call finish(c_spread_wp(model%handle, 1_i64, x, size(x, kind=i64), y, size(y, kind=i64), &
                            spread), status)
  end subroutine

  subroutine spread_many(model, x, y, spread, status)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:, :)
    real(wp), intent(out) :: y(:, :), spread(:, :)
    integer, intent(out), optional :: status
    if (wrong_shape('y', shape(y, i64), [size(y, 1, i64), size(x, 2, i64)], status)) return
    if (wrong_shape('spread', shape(spread, i64), shape(y, i64), status)) return
    call finish(c_spread_wp(model%handle, size(x, 2, i64), x, size(x, 1, i64), y, size(y, 1, i64), &
                            spread), status)
  end subroutine

  subroutine extrapolation_one(model, x, outside, status)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:)
    integer(c_int32_t), intent(out) :: outside
    integer, intent(out), optional :: status
    integer(c_int32_t) :: found(1)
    call finish(find_extrapolation(model, x, [shape(x, i64), 1_i64], found), status)
    outside = found(1)
  end subroutine

  subroutine extrapolation_many(model, x, outside, status)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:, :)
    integer(c_int32_t), intent(out) :: outside(:)
    integer, intent(out), optional :: status
    if (wrong_shape('outside', shape(outside, i64), [size(x, 2, i64)], status)) return
    call finish(find_extrapolation(model, x, shape(x, i64), outside), status)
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

  integer(c_int) function find_extrapolation(model, x, extents, outside)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in), target :: x(*)
    integer(i64), intent(in) :: extents(2)
    integer(c_int32_t), intent(out) :: outside(*)
    find_extrapolation = c_find_extrapolation(model%handle, extents(2), element, c_loc(x), &
                                              extents(1), outside)
  end function
