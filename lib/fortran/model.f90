! The calls of model.h that take arrays. Weights are in model_reals.inc.
module mlp_f_model
  use mlp_f_support
  implicit none
  private
  public :: mlp_model_create_ensemble, mlp_model_get_norm, mlp_model_set_norm
  public :: mlp_model_get_scaling, mlp_model_set_scaling
  public :: mlp_model_get_input_range, mlp_model_encode, mlp_model_get_history

contains

  subroutine mlp_model_create_ensemble(members, model, status)
    type(mlp_model), intent(in) :: members(:)
    type(mlp_model), intent(out) :: model
    integer, intent(out), optional :: status
    type(c_ptr) :: handles(size(members))
    handles = members%handle
    call finish(c_model_create_ensemble(handles, size(members, kind=i64), model%handle), status)
  end subroutine

  subroutine mlp_model_get_norm(model, node, gain, bias, status)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: node
    real(c_double), intent(out) :: gain(:), bias(:)
    integer, intent(out), optional :: status
    if (wrong_shape('bias', shape(bias, i64), shape(gain, i64), status)) return
    call finish(c_model_get_norm(model%handle, int(node, i64), gain, bias, size(gain, kind=i64)), &
                status)
  end subroutine

  subroutine mlp_model_set_norm(model, node, gain, bias, status)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: node
    real(c_double), intent(in) :: gain(:), bias(:)
    integer, intent(out), optional :: status
    if (wrong_shape('bias', shape(bias, i64), shape(gain, i64), status)) return
    call finish(c_model_set_norm(model%handle, int(node, i64), gain, bias, size(gain, kind=i64)), &
                status)
  end subroutine

  subroutine mlp_model_get_scaling(model, side, offset, scale, status)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: side
    real(c_double), intent(out) :: offset(:), scale(:)
    integer, intent(out), optional :: status
    if (wrong_shape('scale', shape(scale, i64), shape(offset, i64), status)) return
    call finish(c_model_get_scaling(model%handle, int(side, c_int), offset, scale, &
                              size(offset, kind=i64)), status)
  end subroutine

  subroutine mlp_model_set_scaling(model, side, offset, scale, status)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: side
    real(c_double), intent(in) :: offset(:), scale(:)
    integer, intent(out), optional :: status
    if (wrong_shape('scale', shape(scale, i64), shape(offset, i64), status)) return
    call finish(c_model_set_scaling(model%handle, int(side, c_int), offset, scale, &
                              size(offset, kind=i64)), status)
  end subroutine

  subroutine mlp_model_get_input_range(model, minimum, maximum, status)
    type(mlp_model), intent(in) :: model
    real(c_double), intent(out) :: minimum(:), maximum(:)
    integer, intent(out), optional :: status
    if (wrong_shape('maximum', shape(maximum, i64), shape(minimum, i64), status)) return
    call finish(c_model_get_input_range(model%handle, minimum, maximum, size(minimum, kind=i64)), &
                status)
  end subroutine

  subroutine mlp_model_encode(model, cells, x, status)
    type(mlp_model), intent(in) :: model
    real(c_double), intent(in) :: cells(:, :)
    real(c_double), intent(out) :: x(:, :)
    integer, intent(out), optional :: status
    if (wrong_shape('x', shape(x, i64), [size(x, 1, i64), size(cells, 2, i64)], status)) return
    call finish(c_model_encode(model%handle, size(x, 2, i64), cells, size(cells, 1, i64), x, &
                         size(x, 1, i64)), status)
  end subroutine

  subroutine mlp_model_get_history(model, name, values, status)
    type(mlp_model), intent(in) :: model
    character(*), intent(in) :: name
    real(c_double), intent(out) :: values(:)
    integer, intent(out), optional :: status
    call finish(c_model_get_history(model%handle, c_text(name), values, size(values, kind=i64)), &
                status)
  end subroutine
end module
