! A network and its description (model.h).
module mlp_f_model
  use mlp_f_support
  implicit none
  private
  public :: mlp_model_create, mlp_model_create_for, mlp_model_copy, mlp_model_free
  public :: mlp_model_inputs, mlp_model_outputs, mlp_model_classes, mlp_model_layers
  public :: mlp_model_layer_inputs, mlp_model_layer_outputs, mlp_model_layer_activation
  public :: mlp_model_option, mlp_model_parameters, mlp_model_schema, mlp_model_set_schema
  public :: mlp_model_epochs, mlp_model_best_epoch, mlp_model_stop_reason

  interface
    integer(c_int) function c_create_for(first, second, made) bind(c, name='mlp_model_create_for')
      import
      type(c_ptr), value :: first, second
      type(c_ptr), intent(out) :: made
    end function
    subroutine c_free(handle) bind(c, name='mlp_model_free')
      import
      type(c_ptr), value :: handle
    end subroutine
    pure integer(i64) function c_inputs(handle) bind(c, name='mlp_model_inputs')
      import
      type(c_ptr), value :: handle
    end function
    pure integer(i64) function c_outputs(handle) bind(c, name='mlp_model_outputs')
      import
      type(c_ptr), value :: handle
    end function
    pure integer(i64) function c_classes(handle) bind(c, name='mlp_model_classes')
      import
      type(c_ptr), value :: handle
    end function
    pure integer(i64) function c_layers(handle) bind(c, name='mlp_model_layers')
      import
      type(c_ptr), value :: handle
    end function
    pure integer(i64) function c_parameters(handle) bind(c, name='mlp_model_parameters')
      import
      type(c_ptr), value :: handle
    end function
    pure integer(i64) function c_epochs(handle) bind(c, name='mlp_model_epochs')
      import
      type(c_ptr), value :: handle
    end function
    pure integer(i64) function c_best_epoch(handle) bind(c, name='mlp_model_best_epoch')
      import
      type(c_ptr), value :: handle
    end function
    pure integer(i64) function c_layer_inputs(handle, index) bind(c, name='mlp_model_layer_inputs')
      import
      type(c_ptr), value :: handle
      integer(i64), value :: index
    end function
    pure integer(i64) function c_layer_outputs(handle, index) &
      bind(c, name='mlp_model_layer_outputs')
      import
      type(c_ptr), value :: handle
      integer(i64), value :: index
    end function
    pure type(c_ptr) function c_activation(handle, index) bind(c, name='mlp_model_layer_activation')
      import
      type(c_ptr), value :: handle
      integer(i64), value :: index
    end function
    pure type(c_ptr) function c_option(handle, name) bind(c, name='mlp_model_option')
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: name(*)
    end function
    pure type(c_ptr) function c_stop_reason(handle) bind(c, name='mlp_model_stop_reason')
      import
      type(c_ptr), value :: handle
    end function
    pure type(c_ptr) function c_schema(handle) bind(c, name='mlp_model_schema')
      import
      type(c_ptr), value :: handle
    end function
    integer(c_int) function c_set_schema(handle, other) bind(c, name='mlp_model_set_schema')
      import
      type(c_ptr), value :: handle, other
    end function
    integer(c_int) function c_create(inputs, outputs, options, model) &
      bind(c, name='mlp_model_create')
      import
      integer(i64), value :: inputs, outputs
      type(c_ptr), value :: options
      type(c_ptr), intent(out) :: model
    end function
    integer(c_int) function c_copy(model, copy) bind(c, name='mlp_model_copy')
      import
      type(c_ptr), value :: model
      type(c_ptr), intent(out) :: copy
    end function
  end interface

contains

  subroutine mlp_model_create(inputs, outputs, options, model, status)
    integer, intent(in) :: inputs, outputs
    type(mlp_options), intent(in), optional :: options
    type(mlp_model), intent(out) :: model
    integer, intent(out), optional :: status
    call finish(c_create(int(inputs, i64), int(outputs, i64), or_no_options(options), &
                         model%handle), status)
  end subroutine

  subroutine mlp_model_create_for(dataset, options, model, status)
    type(mlp_dataset), intent(in) :: dataset
    type(mlp_options), intent(in), optional :: options
    type(mlp_model), intent(out) :: model
    integer, intent(out), optional :: status
    call finish(c_create_for(dataset%handle, or_no_options(options), model%handle), status)
  end subroutine

  subroutine mlp_model_copy(model, copy, status)
    type(mlp_model), intent(in) :: model
    type(mlp_model), intent(out) :: copy
    integer, intent(out), optional :: status
    call finish(c_copy(model%handle, copy%handle), status)
  end subroutine

  subroutine mlp_model_free(model)
    type(mlp_model), intent(inout) :: model
    call c_free(model%handle)
    model = mlp_model()
  end subroutine

  pure integer function mlp_model_inputs(model)
    type(mlp_model), intent(in) :: model
    mlp_model_inputs = int(c_inputs(model%handle))
  end function

  pure integer function mlp_model_outputs(model)
    type(mlp_model), intent(in) :: model
    mlp_model_outputs = int(c_outputs(model%handle))
  end function

  pure integer function mlp_model_classes(model)
    type(mlp_model), intent(in) :: model
    mlp_model_classes = int(c_classes(model%handle))
  end function

  pure integer function mlp_model_layers(model)
    type(mlp_model), intent(in) :: model
    mlp_model_layers = int(c_layers(model%handle))
  end function

  pure integer function mlp_model_parameters(model)
    type(mlp_model), intent(in) :: model
    mlp_model_parameters = int(c_parameters(model%handle))
  end function

  pure integer function mlp_model_epochs(model)
    type(mlp_model), intent(in) :: model
    mlp_model_epochs = int(c_epochs(model%handle))
  end function

  pure integer function mlp_model_best_epoch(model)
    type(mlp_model), intent(in) :: model
    mlp_model_best_epoch = int(c_best_epoch(model%handle))
  end function

  pure integer function mlp_model_layer_inputs(model, layer)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: layer
    mlp_model_layer_inputs = int(c_layer_inputs(model%handle, int(layer, i64)))
  end function

  pure integer function mlp_model_layer_outputs(model, layer)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: layer
    mlp_model_layer_outputs = int(c_layer_outputs(model%handle, int(layer, i64)))
  end function

  function mlp_model_layer_activation(model, layer) result(text)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: layer
    character(text_length(c_activation(model%handle, int(layer, i64)))) :: text
    call copy_text(c_activation(model%handle, int(layer, i64)), text)
  end function

  function mlp_model_option(model, name) result(text)
    type(mlp_model), intent(in) :: model
    character(*), intent(in) :: name
    character(text_length(c_option(model%handle, c_text(name)))) :: text
    call copy_text(c_option(model%handle, c_text(name)), text)
  end function

  function mlp_model_stop_reason(model) result(text)
    type(mlp_model), intent(in) :: model
    character(text_length(c_stop_reason(model%handle))) :: text
    call copy_text(c_stop_reason(model%handle), text)
  end function

  type(mlp_schema) function mlp_model_schema(model)
    type(mlp_model), intent(in) :: model
    mlp_model_schema%handle = c_schema(model%handle)
  end function

  subroutine mlp_model_set_schema(model, schema, status)
    type(mlp_model), intent(in) :: model
    type(mlp_schema), intent(in) :: schema
    integer, intent(out), optional :: status
    call finish(c_set_schema(model%handle, schema%handle), status)
  end subroutine
end module
