! Using a model on datasets (predict.h). Calls on plain arrays are in predict_reals.inc.
module mlp_f_predict
  use mlp_f_support
  use mlp_f_model, only: mlp_model_outputs
  implicit none
  private
  public :: mlp_predict_dataset, mlp_evaluate, mlp_metrics_free, mlp_metrics_get
  public :: mlp_metrics_confusion

  procedure(release), bind(c, name='mlp_metrics_free') :: c_free
  procedure(with_array), bind(c, name='mlp_metrics_confusion') :: c_confusion
  interface
    integer(c_int) function c_predict_dataset(model, dataset, first, rows, y, outputs, classes, &
                                              threads) bind(c, name='mlp_predict_dataset')
      import
      type(c_ptr), value :: model, dataset, y, classes
      integer(i64), value :: first, rows, outputs
      integer(c_int), value :: threads
    end function
    integer(c_int) function c_evaluate(model, dataset, threads, metrics) bind(c, name='mlp_evaluate')
      import
      type(c_ptr), value :: model, dataset
      integer(c_int), value :: threads
      type(c_ptr), intent(out) :: metrics
    end function
    integer(c_int) function c_get(metrics, name, index, value) bind(c, name='mlp_metrics_get')
      import
      type(c_ptr), value :: metrics
      character(kind=c_char), intent(in) :: name(*)
      integer(i64), value :: index
      real(c_double), intent(out) :: value
    end function
  end interface

contains

  subroutine mlp_predict_dataset(model, dataset, first, y, status, classes, threads)
    type(mlp_model), intent(in) :: model
    type(mlp_dataset), intent(in) :: dataset
    integer, intent(in) :: first
    real(c_double), intent(out), contiguous, target, optional :: y(:, :)
    integer, intent(out), optional :: status
    integer(c_int32_t), intent(out), contiguous, target, optional :: classes(:)
    integer, intent(in), optional :: threads
    type(c_ptr) :: y_address, classes_address
    integer(i64) :: extents(2)
    y_address = c_null_ptr
    classes_address = c_null_ptr
    extents = [mlp_model_outputs(model), 0]
    if (present(y)) then
      extents = shape(y, i64)
      y_address = c_loc(y)
    end if
    if (present(classes)) then
      if (.not. present(y)) extents(2) = size(classes, kind=i64)
      if (misfits('classes', shape(classes, i64), extents(2:), status)) return
      classes_address = c_loc(classes)
    end if
    call finish(c_predict_dataset(model%handle, dataset%handle, int(first, i64), extents(2), &
                                  y_address, extents(1), classes_address, or_zero(threads)), status)
  end subroutine

  subroutine mlp_evaluate(model, dataset, metrics, status, threads)
    type(mlp_model), intent(in) :: model
    type(mlp_dataset), intent(in) :: dataset
    type(mlp_metrics), intent(out) :: metrics
    integer, intent(out), optional :: status
    integer, intent(in), optional :: threads
    call finish(c_evaluate(model%handle, dataset%handle, or_zero(threads), metrics%handle), status)
  end subroutine

  subroutine mlp_metrics_free(metrics)
    type(mlp_metrics), intent(inout) :: metrics
    call c_free(metrics%handle)
    metrics = mlp_metrics()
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
    call finish(c_get(metrics%handle, c_text(name), at, value), status)
  end subroutine

  subroutine mlp_metrics_confusion(metrics, counts, status)
    type(mlp_metrics), intent(in) :: metrics
    integer(i64), intent(out), contiguous, target :: counts(:, :)
    integer, intent(out), optional :: status
    integer(i64) :: classes
    classes = size(counts, 1, i64)
    if (misfits('counts', shape(counts, i64), [classes, classes], status)) return
    call finish(c_confusion(metrics%handle, c_loc(counts), classes), status)
  end subroutine
end module
