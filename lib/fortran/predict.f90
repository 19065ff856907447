! Using a model on datasets (predict.h). Calls on plain arrays are in predict_reals.inc.
module mlp_f_predict
  use mlp_f_support
  implicit none
  private
  public :: mlp_predict_dataset, mlp_metrics_get, mlp_metrics_confusion

contains

  subroutine mlp_predict_dataset(model, dataset, first, y, status, classes, threads)
    type(mlp_model), intent(in) :: model
    type(mlp_dataset), intent(in) :: dataset
    integer, intent(in) :: first
    real(c_double), intent(out), optional :: y(:, :)
    integer, intent(out), optional :: status
    integer(c_int32_t), intent(out), optional :: classes(:)
    integer, intent(in), optional :: threads
    integer(i64) :: extents(2)
    extents = [c_model_outputs(model%handle), 0_i64]
    if (present(y)) extents = shape(y, i64)
    if (present(classes)) then
      if (.not. present(y)) extents(2) = size(classes, kind=i64)
      if (wrong_shape('classes', shape(classes, i64), extents(2:), status)) return
    end if
    call predict_into(y, classes)
  contains
    subroutine predict_into(y, classes)
      real(c_double), intent(out), target, optional :: y(*)
      integer(c_int32_t), intent(out), target, optional :: classes(*)
      type(c_ptr) :: to(2)
      to = c_null_ptr
      if (present(y)) to(1) = c_loc(y)
      if (present(classes)) to(2) = c_loc(classes)
      call finish(c_predict_dataset(model%handle, dataset%handle, int(first, i64), extents(2), &
                                    to(1), extents(1), to(2), or_zero(threads)), status)
    end subroutine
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
