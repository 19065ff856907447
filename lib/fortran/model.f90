! The calls of model.h that take arrays.
module mlp_f_model
  use mlp_f_support
  implicit none
  private
  public :: mlp_model_get_layer, mlp_model_get_parameters, mlp_model_get_scaling
  public :: mlp_model_set_layer, mlp_model_set_parameters, mlp_model_set_scaling
  public :: mlp_model_get_input_range, mlp_model_encode, mlp_model_get_history

contains

  subroutine mlp_model_get_layer(model, layer, weight, bias, status)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: layer
    real(c_float), intent(out) :: weight(:, :), bias(:)
    integer, intent(out), optional :: status
    if (wrong_shape('bias', shape(bias, i64), [size(weight, 2, i64)], status)) return
    call finish(c_model_get_layer(model%handle, int(layer, i64), weight, bias, &
                            size(weight, 2, i64), size(weight, 1, i64)), status)
  end subroutine

  subroutine mlp_model_get_parameters(model, values, status)
    type(mlp_model), intent(in) :: model
    real(c_float), intent(out) :: values(:)
    integer, intent(out), optional :: status
    call finish(c_model_get_parameters(model%handle, values, size(values, kind=i64)), status)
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

  subroutine mlp_model_set_layer(model, layer, weight, bias, status)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: layer
    real(c_float), intent(in) :: weight(:, :), bias(:)
    integer, intent(out), optional :: status
    if (wrong_shape('bias', shape(bias, i64), [size(weight, 2, i64)], status)) return
    call finish(c_model_set_layer(model%handle, int(layer, i64), weight, bias, &
                            size(weight, 2, i64), size(weight, 1, i64)), status)
  end subroutine

  subroutine mlp_model_set_parameters(model, values, status)
    type(mlp_model), intent(in) :: model
    real(c_float), intent(in) :: values(:)
    integer, intent(out), optional :: status
    call finish(c_model_set_parameters(model%handle, values, size(values, kind=i64)), status)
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
