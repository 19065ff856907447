! The numbers in a model: weights, scaling, input range, encoding and history (model.h).
module mlp_f_model_arrays
  use mlp_f_support
  implicit none
  private
  public :: mlp_model_get_layer, mlp_model_set_layer, mlp_model_get_parameters
  public :: mlp_model_set_parameters, mlp_model_get_scaling, mlp_model_set_scaling
  public :: mlp_model_get_input_range, mlp_model_encode, mlp_model_get_history

  interface
    integer(c_int) function c_get_layer(model, layer, weight, bias, outputs, inputs) &
      bind(c, name='mlp_model_get_layer')
      import
      type(c_ptr), value :: model
      real(c_float), intent(out) :: weight(*), bias(*)
      integer(i64), value :: layer, outputs, inputs
    end function
    integer(c_int) function c_set_layer(model, layer, weight, bias, outputs, inputs) &
      bind(c, name='mlp_model_set_layer')
      import
      type(c_ptr), value :: model
      real(c_float), intent(in) :: weight(*), bias(*)
      integer(i64), value :: layer, outputs, inputs
    end function
    integer(c_int) function c_get_parameters(handle, values, count) &
      bind(c, name='mlp_model_get_parameters')
      import
      type(c_ptr), value :: handle
      real(c_float), intent(out) :: values(*)
      integer(i64), value :: count
    end function
    integer(c_int) function c_set_parameters(handle, values, count) &
      bind(c, name='mlp_model_set_parameters')
      import
      type(c_ptr), value :: handle
      real(c_float), intent(in) :: values(*)
      integer(i64), value :: count
    end function
    integer(c_int) function c_get_scaling(model, side, offset, scale, count) &
      bind(c, name='mlp_model_get_scaling')
      import
      type(c_ptr), value :: model
      real(c_double), intent(out) :: offset(*), scale(*)
      integer(c_int), value :: side
      integer(i64), value :: count
    end function
    integer(c_int) function c_set_scaling(model, side, offset, scale, count) &
      bind(c, name='mlp_model_set_scaling')
      import
      type(c_ptr), value :: model
      real(c_double), intent(in) :: offset(*), scale(*)
      integer(c_int), value :: side
      integer(i64), value :: count
    end function
    integer(c_int) function c_get_range(model, minimum, maximum, inputs) &
      bind(c, name='mlp_model_get_input_range')
      import
      type(c_ptr), value :: model
      real(c_double), intent(out) :: minimum(*), maximum(*)
      integer(i64), value :: inputs
    end function
    integer(c_int) function c_encode(model, rows, cells, columns, x, inputs) &
      bind(c, name='mlp_model_encode')
      import
      type(c_ptr), value :: model
      integer(i64), value :: rows, columns, inputs
      real(c_double), intent(in) :: cells(*)
      real(c_double), intent(out) :: x(*)
    end function
    integer(c_int) function c_get_history(model, name, values, epochs) &
      bind(c, name='mlp_model_get_history')
      import
      type(c_ptr), value :: model
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(out) :: values(*)
      integer(i64), value :: epochs
    end function
  end interface

contains

  subroutine mlp_model_get_layer(model, layer, weight, bias, status)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: layer
    real(c_float), intent(out) :: weight(:, :), bias(:)
    integer, intent(out), optional :: status
    if (misfits('bias', shape(bias, i64), [size(weight, 2, i64)], status)) return
    call finish(c_get_layer(model%handle, int(layer, i64), weight, bias, &
                            size(weight, 2, i64), size(weight, 1, i64)), status)
  end subroutine

  subroutine mlp_model_get_parameters(model, values, status)
    type(mlp_model), intent(in) :: model
    real(c_float), intent(out) :: values(:)
    integer, intent(out), optional :: status
    call finish(c_get_parameters(model%handle, values, size(values, kind=i64)), status)
  end subroutine

  subroutine mlp_model_get_scaling(model, side, offset, scale, status)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: side
    real(c_double), intent(out) :: offset(:), scale(:)
    integer, intent(out), optional :: status
    if (misfits('scale', shape(scale, i64), shape(offset, i64), status)) return
    call finish(c_get_scaling(model%handle, int(side, c_int), offset, scale, &
                              size(offset, kind=i64)), status)
  end subroutine

  subroutine mlp_model_set_layer(model, layer, weight, bias, status)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: layer
    real(c_float), intent(in) :: weight(:, :), bias(:)
    integer, intent(out), optional :: status
    if (misfits('bias', shape(bias, i64), [size(weight, 2, i64)], status)) return
    call finish(c_set_layer(model%handle, int(layer, i64), weight, bias, &
                            size(weight, 2, i64), size(weight, 1, i64)), status)
  end subroutine

  subroutine mlp_model_set_parameters(model, values, status)
    type(mlp_model), intent(in) :: model
    real(c_float), intent(in) :: values(:)
    integer, intent(out), optional :: status
    call finish(c_set_parameters(model%handle, values, size(values, kind=i64)), status)
  end subroutine

  subroutine mlp_model_set_scaling(model, side, offset, scale, status)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: side
    real(c_double), intent(in) :: offset(:), scale(:)
    integer, intent(out), optional :: status
    if (misfits('scale', shape(scale, i64), shape(offset, i64), status)) return
    call finish(c_set_scaling(model%handle, int(side, c_int), offset, scale, &
                              size(offset, kind=i64)), status)
  end subroutine

  subroutine mlp_model_get_input_range(model, minimum, maximum, status)
    type(mlp_model), intent(in) :: model
    real(c_double), intent(out) :: minimum(:), maximum(:)
    integer, intent(out), optional :: status
    if (misfits('maximum', shape(maximum, i64), shape(minimum, i64), status)) return
    call finish(c_get_range(model%handle, minimum, maximum, size(minimum, kind=i64)), status)
  end subroutine

  subroutine mlp_model_encode(model, cells, x, status)
    type(mlp_model), intent(in) :: model
    real(c_double), intent(in) :: cells(:, :)
    real(c_double), intent(out) :: x(:, :)
    integer, intent(out), optional :: status
    if (misfits('x', shape(x, i64), [size(x, 1, i64), size(cells, 2, i64)], status)) return
    call finish(c_encode(model%handle, size(x, 2, i64), cells, size(cells, 1, i64), x, &
                         size(x, 1, i64)), status)
  end subroutine

  subroutine mlp_model_get_history(model, name, values, status)
    type(mlp_model), intent(in) :: model
    character(*), intent(in) :: name
    real(c_double), intent(out) :: values(:)
    integer, intent(out), optional :: status
    call finish(c_get_history(model%handle, c_text(name), values, size(values, kind=i64)), status)
  end subroutine
end module
