! Using a model on datasets (predict.h). Calls on plain arrays are in predict_reals.inc.
module mlp_f_predict
  use mlp_f_support
  implicit none
  private
  public :: mlp_predict_dataset, mlp_find_extrapolation_dataset, mlp_metrics_get, &
  mlp_metrics_confusion

contains

  subroutine mlp_predict_dataset(model, dataset, first, y, status, classes, threads, spread, &
                                 jacobian, hessian)
    type(mlp_model), intent(in) :: model
    type(mlp_dataset), intent(in) :: dataset
    integer, intent(in) :: first
    real(c_double), intent(out), optional :: y(:, :), spread(:, :)
    real(c_double), intent(out), optional :: jacobian(:, :, :), hessian(:, :, :, :)
    integer, intent(out), optional :: status
    integer(c_int32_t), intent(out), optional :: classes(:)
    integer, intent(in), optional :: threads
    integer(i64) :: inputs, outputs, rows
    inputs = c_model_inputs(model%handle)
    outputs = c_model_outputs(model%handle)
    rows = 0
    if (present(hessian)) rows = size(hessian, 4, i64)
    if (present(jacobian)) rows = size(jacobian, 3, i64)
    if (present(spread)) rows = size(spread, 2, i64)
    if (present(classes)) rows = size(classes, kind=i64)
    if (present(y)) rows = size(y, 2, i64)
    if (present(y)) outputs = size(y, 1, i64)
    if (present(classes)) then
      if (wrong_shape('classes', shape(classes, i64), [rows], status)) return
    end if
    if (present(spread)) then
      if (wrong_shape('spread', shape(spread, i64), [outputs, rows], status)) return
    end if
    if (present(jacobian)) then
      if (wrong_shape('jacobian', shape(jacobian, i64), [inputs, outputs, rows], status)) return
    end if
    if (present(hessian)) then
      if (wrong_shape('hessian', shape(hessian, i64), [inputs, inputs, outputs, rows], status)) return
    end if
    call predict_packed(y, classes, spread, jacobian, hessian)
  contains
    subroutine predict_packed(y, classes, spread, jacobian, hessian)
      real(c_double), intent(out), target, optional :: y(*), spread(*), jacobian(*), hessian(*)
      integer(c_int32_t), intent(out), target, optional :: classes(*)
      call finish(c_predict_dataset_ex(model%handle, dataset%handle, int(first, i64), rows, &
                                       or_no_doubles(y), outputs, or_no_integers(classes), &
                                       or_no_doubles(spread), or_no_doubles(jacobian), &
                                       or_no_doubles(hessian), inputs, or_zero(threads)), status)
    end subroutine
  end subroutine

  subroutine mlp_find_extrapolation_dataset(model, dataset, first, outside, status)
    type(mlp_model), intent(in) :: model
    type(mlp_dataset), intent(in) :: dataset
    integer, intent(in) :: first
    integer(c_int32_t), intent(out) :: outside(:)
    integer, intent(out), optional :: status
    call finish(c_find_extrapolation_dataset(model%handle, dataset%handle, int(first, i64), &
                                             size(outside, kind=i64), outside), status)
  end subroutine

  subroutine mlp_metrics_get(metrics, name, value, status, index)
    type(mlp_metrics), intent(in) :: metrics
    character(*), intent(in) :: name
    real(c_double), intent(out) :: value
    integer, intent(out), optional :: status
    integer, intent(in), optional :: index
    integer(i64) :: at
    at = MLP_OVERALL
    if (present(index)) at = index
    call finish(c_metrics_get(metrics%handle, c_text(name), at, value), status)
  end subroutine

  subroutine mlp_metrics_confusion(metrics, counts, status)
    type(mlp_metrics), intent(in) :: metrics
    integer(i64), intent(out) :: counts(:, :)
    integer, intent(out), optional :: status
    integer(i64) :: classes
    classes = size(counts, 1, i64)
    if (wrong_shape('counts', shape(counts, i64), [classes, classes], status)) return
    call finish(c_metrics_confusion(metrics%handle, counts, classes), status)
  end subroutine
end module
