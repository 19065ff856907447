! A model's weights as real(wp), which reals.f90 includes once for each kind.
  private
  public :: mlp_model_get_layer, mlp_model_set_layer, mlp_model_get_parameters
  public :: mlp_model_set_parameters

  interface mlp_model_get_layer
    module procedure get_layer
  end interface
  interface mlp_model_set_layer
    module procedure set_layer
  end interface
  interface mlp_model_get_parameters
    module procedure get_parameters
  end interface
  interface mlp_model_set_parameters
    module procedure set_parameters
  end interface

contains

  subroutine get_layer(model, layer, weight, bias, status)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: layer
    real(wp), intent(out) :: weight(:, :), bias(:)
    integer, intent(out), optional :: status
    if (wrong_shape('bias', shape(bias, i64), [size(weight, 2, i64)], status)) return
    call finish(c_get_layer_wp(model%handle, int(layer, i64), weight, bias, &
                               size(weight, 2, i64), size(weight, 1, i64)), status)
  end subroutine

  subroutine set_layer(model, layer, weight, bias, status)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: layer
    real(wp), intent(in) :: weight(:, :), bias(:)
    integer, intent(out), optional :: status
    if (wrong_shape('bias', shape(bias, i64), [size(weight, 2, i64)], status)) return
    call finish(c_set_layer_wp(model%handle, int(layer, i64), weight, bias, &
                               size(weight, 2, i64), size(weight, 1, i64)), status)
  end subroutine

  subroutine get_parameters(model, values, status)
    type(mlp_model), intent(in) :: model
    real(wp), intent(out) :: values(:)
    integer, intent(out), optional :: status
    call finish(c_get_parameters_wp(model%handle, values, size(values, kind=i64)), status)
  end subroutine

  subroutine set_parameters(model, values, status)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: values(:)
    integer, intent(out), optional :: status
    call finish(c_set_parameters_wp(model%handle, values, size(values, kind=i64)), status)
  end subroutine
