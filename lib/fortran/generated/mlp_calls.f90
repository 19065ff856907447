! Written by generate.py from the C headers. Do not edit.
module mlp_f_calls
  use mlp_f_support
  use mlp_c
  implicit none
  private
  public :: mlp_last_error
  public :: mlp_version
  public :: mlp_system_info
  public :: mlp_measure_peak
  public :: mlp_dataset_set_schema
  public :: mlp_dataset_rows
  public :: mlp_dataset_columns
  public :: mlp_dataset_classes
  public :: mlp_dataset_targets
  public :: mlp_dataset_type
  public :: mlp_dataset_has_derivatives
  public :: mlp_dataset_schema
  public :: mlp_file_identify
  public :: mlp_file_check_output
  public :: mlp_output_open
  public :: mlp_output_commit
  public :: mlp_output_free
  public :: mlp_model_save
  public :: mlp_model_load
  public :: mlp_dataset_save
  public :: mlp_dataset_load
  public :: mlp_dataset_open
  public :: mlp_archive_open
  public :: mlp_archive_arrays
  public :: mlp_archive_array_name
  public :: mlp_archive_array_summary
  public :: mlp_archive_read
  public :: mlp_array_free
  public :: mlp_array_rank
  public :: mlp_array_extent
  public :: mlp_array_size
  public :: mlp_array_type
  public :: mlp_array_text
  public :: mlp_predictions_save
  public :: mlp_graph_create
  public :: mlp_graph_free
  public :: mlp_graph_dense
  public :: mlp_graph_activation
  public :: mlp_graph_add
  public :: mlp_graph_multiply
  public :: mlp_graph_layer_norm
  public :: mlp_graph_nodes
  public :: mlp_graph_node_kind
  public :: mlp_graph_node_width
  public :: mlp_graph_node_sources
  public :: mlp_graph_node_source
  public :: mlp_graph_node_layer
  public :: mlp_graph_node_activation
  public :: mlp_graph_get_constant
  public :: mlp_model_create
  public :: mlp_model_create_for
  public :: mlp_model_create_from_graph
  public :: mlp_model_copy
  public :: mlp_model_free
  public :: mlp_model_set_precision
  public :: mlp_model_graph
  public :: mlp_model_members
  public :: mlp_model_inputs
  public :: mlp_model_outputs
  public :: mlp_model_classes
  public :: mlp_model_layers
  public :: mlp_model_layer_inputs
  public :: mlp_model_layer_outputs
  public :: mlp_model_layer_activation
  public :: mlp_model_option
  public :: mlp_model_parameters
  public :: mlp_model_get_transform
  public :: mlp_model_set_transform
  public :: mlp_model_schema
  public :: mlp_model_set_schema
  public :: mlp_model_epochs
  public :: mlp_model_best_epoch
  public :: mlp_model_stop_reason
  public :: mlp_model_trials
  public :: mlp_model_get_held_out_loss
  public :: mlp_options_create
  public :: mlp_options_free
  public :: mlp_options_set_int
  public :: mlp_options_set_real
  public :: mlp_option_count
  public :: mlp_option_name
  public :: mlp_option_group
  public :: mlp_option_default
  public :: mlp_option_help
  public :: mlp_evaluate
  public :: mlp_metrics_free
  public :: mlp_schema_create
  public :: mlp_schema_free
  public :: mlp_schema_set_fill
  public :: mlp_schema_add_target
  public :: mlp_schema_add_class
  public :: mlp_schema_set_note
  public :: mlp_schema_columns
  public :: mlp_schema_column_name
  public :: mlp_schema_column_has_gaps
  public :: mlp_schema_column_fill
  public :: mlp_schema_categories
  public :: mlp_schema_category_name
  public :: mlp_schema_targets
  public :: mlp_schema_target_name
  public :: mlp_schema_classes
  public :: mlp_schema_class_name
  public :: mlp_schema_note
  public :: mlp_schema_next_note
  public :: mlp_train
  public :: mlp_dataset_fold
  public :: mlp_trainer_create
  public :: mlp_trainer_fit
  public :: mlp_trainer_resume
  public :: mlp_trainer_request_stop
  public :: mlp_trainer_statistic
  public :: mlp_trainer_plan
  public :: mlp_trainer_step
  public :: mlp_trainer_fit_scaling
  public :: mlp_trainer_apply_gradient

contains

  function mlp_last_error() result(string)
    character(text_length(c_last_error())) :: string
    call copy_text(c_last_error(), string)
  end function

  function mlp_version() result(string)
    character(text_length(c_version())) :: string
    call copy_text(c_version(), string)
  end function

  function mlp_system_info(name) result(string)
    character(*), intent(in) :: name
    character(text_length(c_system_info(c_text(name)))) :: string
    call copy_text(c_system_info(c_text(name)), string)
  end function

  subroutine mlp_measure_peak(gflops, status, threads)
    integer, intent(in), optional :: threads
    real(c_double) :: raw_gflops
    real(c_double), intent(out) :: gflops
    integer, intent(out), optional :: status
    raw_gflops = 0
    call finish(c_measure_peak(or_zero(threads), raw_gflops), status)
    gflops = raw_gflops
  end subroutine

  subroutine mlp_dataset_set_schema(dataset, schema, status)
    type(mlp_dataset), intent(in) :: dataset
    type(mlp_schema), intent(in) :: schema
    integer, intent(out), optional :: status
    call finish(c_dataset_set_schema(dataset%handle, schema%handle), status)
  end subroutine

  pure integer function mlp_dataset_rows(dataset)
    type(mlp_dataset), intent(in) :: dataset
    mlp_dataset_rows = int(c_dataset_rows(dataset%handle))
  end function

  pure integer function mlp_dataset_columns(dataset)
    type(mlp_dataset), intent(in) :: dataset
    mlp_dataset_columns = int(c_dataset_columns(dataset%handle))
  end function

  pure integer function mlp_dataset_classes(dataset)
    type(mlp_dataset), intent(in) :: dataset
    mlp_dataset_classes = int(c_dataset_classes(dataset%handle))
  end function

  pure integer function mlp_dataset_targets(dataset)
    type(mlp_dataset), intent(in) :: dataset
    mlp_dataset_targets = int(c_dataset_targets(dataset%handle))
  end function

  pure integer function mlp_dataset_type(dataset)
    type(mlp_dataset), intent(in) :: dataset
    mlp_dataset_type = int(c_dataset_type(dataset%handle))
  end function

  pure logical function mlp_dataset_has_derivatives(dataset)
    type(mlp_dataset), intent(in) :: dataset
    mlp_dataset_has_derivatives = c_dataset_has_derivatives(dataset%handle) > 0
  end function

  type(mlp_schema) function mlp_dataset_schema(dataset)
    type(mlp_dataset), intent(in) :: dataset
    mlp_dataset_schema%handle = c_dataset_schema(dataset%handle)
  end function

  subroutine mlp_file_identify(path, kind, status)
    character(*), intent(in) :: path
    integer(c_int) :: raw_kind
    integer, intent(out) :: kind
    integer, intent(out), optional :: status
    raw_kind = 0
    call finish(c_file_identify(c_text(path), raw_kind), status)
    kind = int(raw_kind)
  end subroutine

  subroutine mlp_file_check_output(path, kind, status, flags)
    character(*), intent(in) :: path
    integer, intent(in) :: kind
    integer, intent(in), optional :: flags
    integer, intent(out), optional :: status
    call finish(c_file_check_output(c_text(path), int(kind, c_int), or_zero(flags)), status)
  end subroutine

  subroutine mlp_output_open(path, output, status, flags)
    character(*), intent(in) :: path
    integer, intent(in), optional :: flags
    type(mlp_output), intent(out) :: output
    integer, intent(out), optional :: status
    call finish(c_output_open(c_text(path), or_zero(flags), output%handle), status)
  end subroutine

  subroutine mlp_output_commit(output, status)
    type(mlp_output), intent(in) :: output
    integer, intent(out), optional :: status
    call finish(c_output_commit(output%handle), status)
  end subroutine

  subroutine mlp_output_free(output)
    type(mlp_output), intent(inout) :: output
    call c_output_free(output%handle)
    output = mlp_output()
  end subroutine

  subroutine mlp_model_save(model, path, status, flags)
    type(mlp_model), intent(in) :: model
    character(*), intent(in) :: path
    integer, intent(in), optional :: flags
    integer, intent(out), optional :: status
    call finish(c_model_save_ex(model%handle, c_text(path), or_zero(flags)), status)
  end subroutine

  subroutine mlp_model_load(path, model, status)
    character(*), intent(in) :: path
    type(mlp_model), intent(out) :: model
    integer, intent(out), optional :: status
    call finish(c_model_load(c_text(path), model%handle), status)
  end subroutine

  subroutine mlp_dataset_save(dataset, path, status, flags)
    type(mlp_dataset), intent(in) :: dataset
    character(*), intent(in) :: path
    integer, intent(in), optional :: flags
    integer, intent(out), optional :: status
    call finish(c_dataset_save(dataset%handle, c_text(path), or_zero(flags)), status)
  end subroutine

  subroutine mlp_dataset_load(path, dataset, status)
    character(*), intent(in) :: path
    type(mlp_dataset), intent(out) :: dataset
    integer, intent(out), optional :: status
    call finish(c_dataset_load(c_text(path), dataset%handle), status)
  end subroutine

  subroutine mlp_dataset_open(path, memory_budget, share, shares, dataset, status)
    character(*), intent(in) :: path
    integer(c_int64_t), intent(in) :: memory_budget
    integer, intent(in) :: share
    integer, intent(in) :: shares
    type(mlp_dataset), intent(out) :: dataset
    integer, intent(out), optional :: status
    call finish(c_dataset_open(c_text(path), memory_budget, int(share, c_int), int(shares, c_int), &
        dataset%handle), status)
  end subroutine

  subroutine mlp_archive_open(path, archive, status, flags)
    character(*), intent(in) :: path
    integer, intent(in), optional :: flags
    type(mlp_archive), intent(out) :: archive
    integer, intent(out), optional :: status
    call finish(c_archive_open(c_text(path), or_zero(flags), archive%handle), status)
  end subroutine

  pure integer function mlp_archive_arrays(archive)
    type(mlp_archive), intent(in) :: archive
    mlp_archive_arrays = int(c_archive_arrays(archive%handle))
  end function

  function mlp_archive_array_name(archive, index) result(string)
    type(mlp_archive), intent(in) :: archive
    integer, intent(in) :: index
    character(text_length(c_archive_array_name(archive%handle, int(index, c_int64_t)))) :: string
    call copy_text(c_archive_array_name(archive%handle, int(index, c_int64_t)), string)
  end function

  function mlp_archive_array_summary(archive, index) result(string)
    type(mlp_archive), intent(in) :: archive
    integer, intent(in) :: index
    character(text_length(c_archive_array_summary(archive%handle, int(index, c_int64_t)))) :: &
        string
    call copy_text(c_archive_array_summary(archive%handle, int(index, c_int64_t)), string)
  end function

  subroutine mlp_archive_read(archive, name, array, status)
    type(mlp_archive), intent(in) :: archive
    character(*), intent(in) :: name
    type(mlp_array), intent(out) :: array
    integer, intent(out), optional :: status
    call finish(c_archive_read(archive%handle, c_text(name), array%handle), status)
  end subroutine

  subroutine mlp_array_free(array)
    type(mlp_array), intent(inout) :: array
    call c_array_free(array%handle)
    array = mlp_array()
  end subroutine

  pure integer function mlp_array_rank(array)
    type(mlp_array), intent(in) :: array
    mlp_array_rank = int(c_array_rank(array%handle))
  end function

  pure integer(c_int64_t) function mlp_array_extent(array, dimension)
    type(mlp_array), intent(in) :: array
    integer, intent(in) :: dimension
    mlp_array_extent = c_array_extent(array%handle, int(dimension, c_int))
  end function

  pure integer(c_int64_t) function mlp_array_size(array)
    type(mlp_array), intent(in) :: array
    mlp_array_size = c_array_size(array%handle)
  end function

  pure integer function mlp_array_type(array)
    type(mlp_array), intent(in) :: array
    mlp_array_type = int(c_array_type(array%handle))
  end function

  function mlp_array_text(array, index) result(string)
    type(mlp_array), intent(in) :: array
    integer, intent(in) :: index
    character(text_length(c_array_text(array%handle, int(index, c_int64_t)))) :: string
    call copy_text(c_array_text(array%handle, int(index, c_int64_t)), string)
  end function

  subroutine mlp_predictions_save(model, dataset, path, status, flags, threads, nan_rows)
    type(mlp_model), intent(in) :: model
    type(mlp_dataset), intent(in) :: dataset
    character(*), intent(in) :: path
    integer, intent(in), optional :: flags
    integer, intent(in), optional :: threads
    integer(c_int64_t) :: raw_nan_rows
    integer, intent(out), optional :: nan_rows
    integer, intent(out), optional :: status
    raw_nan_rows = 0
    call finish(c_predictions_save(model%handle, dataset%handle, c_text(path), or_zero(flags), &
        or_zero(threads), raw_nan_rows), status)
    if (present(nan_rows)) nan_rows = int(raw_nan_rows)
  end subroutine

  subroutine mlp_graph_create(inputs, graph, status)
    integer, intent(in) :: inputs
    type(mlp_graph), intent(out) :: graph
    integer, intent(out), optional :: status
    call finish(c_graph_create(int(inputs, c_int64_t), graph%handle), status)
  end subroutine

  subroutine mlp_graph_free(graph)
    type(mlp_graph), intent(inout) :: graph
    call c_graph_free(graph%handle)
    graph = mlp_graph()
  end subroutine

  subroutine mlp_graph_dense(graph, source, units, activation, node, status)
    type(mlp_graph), intent(in) :: graph
    integer, intent(in) :: source
    integer, intent(in) :: units
    character(*), intent(in) :: activation
    integer(c_int64_t) :: raw_node
    integer, intent(out), optional :: node
    integer, intent(out), optional :: status
    raw_node = 0
    call finish(c_graph_dense(graph%handle, int(source, c_int64_t), int(units, c_int64_t), &
        c_text(activation), raw_node), status)
    if (present(node)) node = int(raw_node)
  end subroutine

  subroutine mlp_graph_activation(graph, source, activation, node, status)
    type(mlp_graph), intent(in) :: graph
    integer, intent(in) :: source
    character(*), intent(in) :: activation
    integer(c_int64_t) :: raw_node
    integer, intent(out), optional :: node
    integer, intent(out), optional :: status
    raw_node = 0
    call finish(c_graph_activation(graph%handle, int(source, c_int64_t), c_text(activation), &
        raw_node), status)
    if (present(node)) node = int(raw_node)
  end subroutine

  subroutine mlp_graph_add(graph, first, second, factor, node, status)
    type(mlp_graph), intent(in) :: graph
    integer, intent(in) :: first
    integer, intent(in) :: second
    real(c_double), intent(in) :: factor
    integer(c_int64_t) :: raw_node
    integer, intent(out), optional :: node
    integer, intent(out), optional :: status
    raw_node = 0
    call finish(c_graph_add(graph%handle, int(first, c_int64_t), int(second, c_int64_t), factor, &
        raw_node), status)
    if (present(node)) node = int(raw_node)
  end subroutine

  subroutine mlp_graph_multiply(graph, first, second, node, status)
    type(mlp_graph), intent(in) :: graph
    integer, intent(in) :: first
    integer, intent(in) :: second
    integer(c_int64_t) :: raw_node
    integer, intent(out), optional :: node
    integer, intent(out), optional :: status
    raw_node = 0
    call finish(c_graph_multiply(graph%handle, int(first, c_int64_t), int(second, c_int64_t), &
        raw_node), status)
    if (present(node)) node = int(raw_node)
  end subroutine

  subroutine mlp_graph_layer_norm(graph, source, epsilon, node, status)
    type(mlp_graph), intent(in) :: graph
    integer, intent(in) :: source
    real(c_double), intent(in) :: epsilon
    integer(c_int64_t) :: raw_node
    integer, intent(out), optional :: node
    integer, intent(out), optional :: status
    raw_node = 0
    call finish(c_graph_layer_norm(graph%handle, int(source, c_int64_t), epsilon, raw_node), &
        status)
    if (present(node)) node = int(raw_node)
  end subroutine

  pure integer function mlp_graph_nodes(graph)
    type(mlp_graph), intent(in) :: graph
    mlp_graph_nodes = int(c_graph_nodes(graph%handle))
  end function

  pure integer function mlp_graph_node_kind(graph, node)
    type(mlp_graph), intent(in) :: graph
    integer, intent(in) :: node
    mlp_graph_node_kind = int(c_graph_node_kind(graph%handle, int(node, c_int64_t)))
  end function

  pure integer function mlp_graph_node_width(graph, node)
    type(mlp_graph), intent(in) :: graph
    integer, intent(in) :: node
    mlp_graph_node_width = int(c_graph_node_width(graph%handle, int(node, c_int64_t)))
  end function

  pure integer function mlp_graph_node_sources(graph, node)
    type(mlp_graph), intent(in) :: graph
    integer, intent(in) :: node
    mlp_graph_node_sources = int(c_graph_node_sources(graph%handle, int(node, c_int64_t)))
  end function

  pure integer function mlp_graph_node_source(graph, node, index)
    type(mlp_graph), intent(in) :: graph
    integer, intent(in) :: node
    integer, intent(in) :: index
    mlp_graph_node_source = int(c_graph_node_source(graph%handle, int(node, c_int64_t), int(index, &
        c_int64_t)))
  end function

  pure integer function mlp_graph_node_layer(graph, node)
    type(mlp_graph), intent(in) :: graph
    integer, intent(in) :: node
    mlp_graph_node_layer = int(c_graph_node_layer(graph%handle, int(node, c_int64_t)))
  end function

  function mlp_graph_node_activation(graph, node) result(string)
    type(mlp_graph), intent(in) :: graph
    integer, intent(in) :: node
    character(text_length(c_graph_node_activation(graph%handle, int(node, c_int64_t)))) :: string
    call copy_text(c_graph_node_activation(graph%handle, int(node, c_int64_t)), string)
  end function

  subroutine mlp_graph_get_constant(graph, node, value, status)
    type(mlp_graph), intent(in) :: graph
    integer, intent(in) :: node
    real(c_double) :: raw_value
    real(c_double), intent(out) :: value
    integer, intent(out), optional :: status
    raw_value = 0
    call finish(c_graph_get_constant(graph%handle, int(node, c_int64_t), raw_value), status)
    value = raw_value
  end subroutine

  subroutine mlp_model_create(inputs, outputs, options, model, status)
    integer, intent(in) :: inputs
    integer, intent(in) :: outputs
    type(mlp_options), intent(in), optional :: options
    type(mlp_model), intent(out) :: model
    integer, intent(out), optional :: status
    call finish(c_model_create(int(inputs, c_int64_t), int(outputs, c_int64_t), &
        or_no_options(options), model%handle), status)
  end subroutine

  subroutine mlp_model_create_for(dataset, options, model, status)
    type(mlp_dataset), intent(in) :: dataset
    type(mlp_options), intent(in), optional :: options
    type(mlp_model), intent(out) :: model
    integer, intent(out), optional :: status
    call finish(c_model_create_for(dataset%handle, or_no_options(options), model%handle), status)
  end subroutine

  subroutine mlp_model_create_from_graph(graph, options, model, status)
    type(mlp_graph), intent(in) :: graph
    type(mlp_options), intent(in), optional :: options
    type(mlp_model), intent(out) :: model
    integer, intent(out), optional :: status
    call finish(c_model_create_from_graph(graph%handle, or_no_options(options), model%handle), &
        status)
  end subroutine

  subroutine mlp_model_copy(model, copy, status)
    type(mlp_model), intent(in) :: model
    type(mlp_model), intent(out) :: copy
    integer, intent(out), optional :: status
    call finish(c_model_copy(model%handle, copy%handle), status)
  end subroutine

  subroutine mlp_model_free(model)
    type(mlp_model), intent(inout) :: model
    call c_model_free(model%handle)
    model = mlp_model()
  end subroutine

  subroutine mlp_model_set_precision(model, precision, status)
    type(mlp_model), intent(in) :: model
    character(*), intent(in) :: precision
    integer, intent(out), optional :: status
    call finish(c_model_set_precision(model%handle, c_text(precision)), status)
  end subroutine

  type(mlp_graph) function mlp_model_graph(model)
    type(mlp_model), intent(in) :: model
    mlp_model_graph%handle = c_model_graph(model%handle)
  end function

  pure integer function mlp_model_members(model)
    type(mlp_model), intent(in) :: model
    mlp_model_members = int(c_model_members(model%handle))
  end function

  pure integer function mlp_model_inputs(model)
    type(mlp_model), intent(in) :: model
    mlp_model_inputs = int(c_model_inputs(model%handle))
  end function

  pure integer function mlp_model_outputs(model)
    type(mlp_model), intent(in) :: model
    mlp_model_outputs = int(c_model_outputs(model%handle))
  end function

  pure integer function mlp_model_classes(model)
    type(mlp_model), intent(in) :: model
    mlp_model_classes = int(c_model_classes(model%handle))
  end function

  pure integer function mlp_model_layers(model)
    type(mlp_model), intent(in) :: model
    mlp_model_layers = int(c_model_layers(model%handle))
  end function

  pure integer function mlp_model_layer_inputs(model, layer)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: layer
    mlp_model_layer_inputs = int(c_model_layer_inputs(model%handle, int(layer, c_int64_t)))
  end function

  pure integer function mlp_model_layer_outputs(model, layer)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: layer
    mlp_model_layer_outputs = int(c_model_layer_outputs(model%handle, int(layer, c_int64_t)))
  end function

  function mlp_model_layer_activation(model, layer) result(string)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: layer
    character(text_length(c_model_layer_activation(model%handle, int(layer, c_int64_t)))) :: &
        string
    call copy_text(c_model_layer_activation(model%handle, int(layer, c_int64_t)), string)
  end function

  function mlp_model_option(model, name) result(string)
    type(mlp_model), intent(in) :: model
    character(*), intent(in) :: name
    character(text_length(c_model_option(model%handle, c_text(name)))) :: string
    call copy_text(c_model_option(model%handle, c_text(name)), string)
  end function

  pure integer function mlp_model_parameters(model)
    type(mlp_model), intent(in) :: model
    mlp_model_parameters = int(c_model_parameters(model%handle))
  end function

  subroutine mlp_model_get_transform(model, side, column, transform, power, centre, width, status)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: side
    integer, intent(in) :: column
    integer(c_int) :: raw_transform
    integer, intent(out) :: transform
    real(c_double) :: raw_power
    real(c_double), intent(out), optional :: power
    real(c_double) :: raw_centre
    real(c_double), intent(out), optional :: centre
    real(c_double) :: raw_width
    real(c_double), intent(out), optional :: width
    integer, intent(out), optional :: status
    raw_transform = 0
    raw_power = 0
    raw_centre = 0
    raw_width = 0
    call finish(c_model_get_transform(model%handle, int(side, c_int), int(column, c_int64_t), &
        raw_transform, raw_power, raw_centre, raw_width), status)
    transform = int(raw_transform)
    if (present(power)) power = raw_power
    if (present(centre)) centre = raw_centre
    if (present(width)) width = raw_width
  end subroutine

  subroutine mlp_model_set_transform(model, side, column, transform, power, centre, width, status)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: side
    integer, intent(in) :: column
    integer, intent(in) :: transform
    real(c_double), intent(in) :: power
    real(c_double), intent(in) :: centre
    real(c_double), intent(in) :: width
    integer, intent(out), optional :: status
    call finish(c_model_set_transform(model%handle, int(side, c_int), int(column, c_int64_t), &
        int(transform, c_int), power, centre, width), status)
  end subroutine

  type(mlp_schema) function mlp_model_schema(model)
    type(mlp_model), intent(in) :: model
    mlp_model_schema%handle = c_model_schema(model%handle)
  end function

  subroutine mlp_model_set_schema(model, schema, status)
    type(mlp_model), intent(in) :: model
    type(mlp_schema), intent(in) :: schema
    integer, intent(out), optional :: status
    call finish(c_model_set_schema(model%handle, schema%handle), status)
  end subroutine

  pure integer function mlp_model_epochs(model)
    type(mlp_model), intent(in) :: model
    mlp_model_epochs = int(c_model_epochs(model%handle))
  end function

  pure integer function mlp_model_best_epoch(model)
    type(mlp_model), intent(in) :: model
    mlp_model_best_epoch = int(c_model_best_epoch(model%handle))
  end function

  function mlp_model_stop_reason(model) result(string)
    type(mlp_model), intent(in) :: model
    character(text_length(c_model_stop_reason(model%handle))) :: string
    call copy_text(c_model_stop_reason(model%handle), string)
  end function

  function mlp_model_trials(model) result(string)
    type(mlp_model), intent(in) :: model
    character(text_length(c_model_trials(model%handle))) :: string
    call copy_text(c_model_trials(model%handle), string)
  end function

  subroutine mlp_model_get_held_out_loss(model, status, loss)
    type(mlp_model), intent(in) :: model
    real(c_double) :: raw_loss
    real(c_double), intent(out), optional :: loss
    integer, intent(out), optional :: status
    raw_loss = 0
    call finish(c_model_get_held_out_loss(model%handle, raw_loss), status)
    if (present(loss)) loss = raw_loss
  end subroutine

  subroutine mlp_options_create(options, status)
    type(mlp_options), intent(out) :: options
    integer, intent(out), optional :: status
    call finish(c_options_create(options%handle), status)
  end subroutine

  subroutine mlp_options_free(options)
    type(mlp_options), intent(inout) :: options
    call c_options_free(options%handle)
    options = mlp_options()
  end subroutine

  subroutine mlp_options_set_int(options, name, value, status)
    type(mlp_options), intent(in) :: options
    character(*), intent(in) :: name
    integer, intent(in) :: value
    integer, intent(out), optional :: status
    call finish(c_options_set_int(options%handle, c_text(name), int(value, c_int64_t)), status)
  end subroutine

  subroutine mlp_options_set_real(options, name, value, status)
    type(mlp_options), intent(in) :: options
    character(*), intent(in) :: name
    real(c_double), intent(in) :: value
    integer, intent(out), optional :: status
    call finish(c_options_set_real(options%handle, c_text(name), value), status)
  end subroutine

  pure integer function mlp_option_count()
    mlp_option_count = int(c_option_count())
  end function

  function mlp_option_name(index) result(string)
    integer, intent(in) :: index
    character(text_length(c_option_name(int(index, c_int64_t)))) :: string
    call copy_text(c_option_name(int(index, c_int64_t)), string)
  end function

  function mlp_option_group(index) result(string)
    integer, intent(in) :: index
    character(text_length(c_option_group(int(index, c_int64_t)))) :: string
    call copy_text(c_option_group(int(index, c_int64_t)), string)
  end function

  function mlp_option_default(index) result(string)
    integer, intent(in) :: index
    character(text_length(c_option_default(int(index, c_int64_t)))) :: string
    call copy_text(c_option_default(int(index, c_int64_t)), string)
  end function

  function mlp_option_help(index) result(string)
    integer, intent(in) :: index
    character(text_length(c_option_help(int(index, c_int64_t)))) :: string
    call copy_text(c_option_help(int(index, c_int64_t)), string)
  end function

  subroutine mlp_evaluate(model, dataset, metrics, status, threads)
    type(mlp_model), intent(in) :: model
    type(mlp_dataset), intent(in) :: dataset
    integer, intent(in), optional :: threads
    type(mlp_metrics), intent(out) :: metrics
    integer, intent(out), optional :: status
    call finish(c_evaluate(model%handle, dataset%handle, or_zero(threads), metrics%handle), &
        status)
  end subroutine

  subroutine mlp_metrics_free(metrics)
    type(mlp_metrics), intent(inout) :: metrics
    call c_metrics_free(metrics%handle)
    metrics = mlp_metrics()
  end subroutine

  subroutine mlp_schema_create(schema, status)
    type(mlp_schema), intent(out) :: schema
    integer, intent(out), optional :: status
    call finish(c_schema_create(schema%handle), status)
  end subroutine

  subroutine mlp_schema_free(schema)
    type(mlp_schema), intent(inout) :: schema
    call c_schema_free(schema%handle)
    schema = mlp_schema()
  end subroutine

  subroutine mlp_schema_set_fill(schema, column, fill, status)
    type(mlp_schema), intent(in) :: schema
    integer, intent(in) :: column
    real(c_double), intent(in) :: fill
    integer, intent(out), optional :: status
    call finish(c_schema_set_fill(schema%handle, int(column, c_int64_t), fill), status)
  end subroutine

  subroutine mlp_schema_add_target(schema, name, status)
    type(mlp_schema), intent(in) :: schema
    character(*), intent(in) :: name
    integer, intent(out), optional :: status
    call finish(c_schema_add_target(schema%handle, c_text(name)), status)
  end subroutine

  subroutine mlp_schema_add_class(schema, name, status)
    type(mlp_schema), intent(in) :: schema
    character(*), intent(in) :: name
    integer, intent(out), optional :: status
    call finish(c_schema_add_class(schema%handle, c_text(name)), status)
  end subroutine

  subroutine mlp_schema_set_note(schema, key, text, status)
    type(mlp_schema), intent(in) :: schema
    character(*), intent(in) :: key
    character(*), intent(in) :: text
    integer, intent(out), optional :: status
    call finish(c_schema_set_note(schema%handle, c_text(key), c_text(text)), status)
  end subroutine

  pure integer function mlp_schema_columns(schema)
    type(mlp_schema), intent(in) :: schema
    mlp_schema_columns = int(c_schema_columns(schema%handle))
  end function

  function mlp_schema_column_name(schema, column) result(string)
    type(mlp_schema), intent(in) :: schema
    integer, intent(in) :: column
    character(text_length(c_schema_column_name(schema%handle, int(column, c_int64_t)))) :: string
    call copy_text(c_schema_column_name(schema%handle, int(column, c_int64_t)), string)
  end function

  pure logical function mlp_schema_column_has_gaps(schema, column)
    type(mlp_schema), intent(in) :: schema
    integer, intent(in) :: column
    mlp_schema_column_has_gaps = c_schema_column_has_gaps(schema%handle, int(column, c_int64_t)) > &
        0
  end function

  pure real(c_double) function mlp_schema_column_fill(schema, column)
    type(mlp_schema), intent(in) :: schema
    integer, intent(in) :: column
    mlp_schema_column_fill = c_schema_column_fill(schema%handle, int(column, c_int64_t))
  end function

  pure integer function mlp_schema_categories(schema, column)
    type(mlp_schema), intent(in) :: schema
    integer, intent(in) :: column
    mlp_schema_categories = int(c_schema_categories(schema%handle, int(column, c_int64_t)))
  end function

  function mlp_schema_category_name(schema, column, category) result(string)
    type(mlp_schema), intent(in) :: schema
    integer, intent(in) :: column
    integer, intent(in) :: category
    character(text_length(c_schema_category_name(schema%handle, int(column, c_int64_t), &
        int(category, c_int64_t)))) :: string
    call copy_text(c_schema_category_name(schema%handle, int(column, c_int64_t), int(category, &
        c_int64_t)), string)
  end function

  pure integer function mlp_schema_targets(schema)
    type(mlp_schema), intent(in) :: schema
    mlp_schema_targets = int(c_schema_targets(schema%handle))
  end function

  function mlp_schema_target_name(schema, target) result(string)
    type(mlp_schema), intent(in) :: schema
    integer, intent(in) :: target
    character(text_length(c_schema_target_name(schema%handle, int(target, c_int64_t)))) :: string
    call copy_text(c_schema_target_name(schema%handle, int(target, c_int64_t)), string)
  end function

  pure integer function mlp_schema_classes(schema)
    type(mlp_schema), intent(in) :: schema
    mlp_schema_classes = int(c_schema_classes(schema%handle))
  end function

  function mlp_schema_class_name(schema, index) result(string)
    type(mlp_schema), intent(in) :: schema
    integer, intent(in) :: index
    character(text_length(c_schema_class_name(schema%handle, int(index, c_int64_t)))) :: string
    call copy_text(c_schema_class_name(schema%handle, int(index, c_int64_t)), string)
  end function

  function mlp_schema_note(schema, key) result(string)
    type(mlp_schema), intent(in) :: schema
    character(*), intent(in) :: key
    character(text_length(c_schema_note(schema%handle, c_text(key)))) :: string
    call copy_text(c_schema_note(schema%handle, c_text(key)), string)
  end function

  function mlp_schema_next_note(schema, key) result(string)
    type(mlp_schema), intent(in) :: schema
    character(*), intent(in) :: key
    character(text_length(c_schema_next_note(schema%handle, c_text(key)))) :: string
    call copy_text(c_schema_next_note(schema%handle, c_text(key)), string)
  end function

  subroutine mlp_train(dataset, options, model, status)
    type(mlp_dataset), intent(in) :: dataset
    type(mlp_options), intent(in), optional :: options
    type(mlp_model), intent(out) :: model
    integer, intent(out), optional :: status
    call finish(c_train(dataset%handle, or_no_options(options), model%handle), status)
  end subroutine

  subroutine mlp_dataset_fold(dataset, fold, folds, seed, training, held_out, status)
    type(mlp_dataset), intent(in) :: dataset
    integer, intent(in) :: fold
    integer, intent(in) :: folds
    integer, intent(in) :: seed
    type(mlp_dataset), intent(out) :: training
    type(mlp_dataset), intent(out) :: held_out
    integer, intent(out), optional :: status
    call finish(c_dataset_fold(dataset%handle, int(fold, c_int64_t), int(folds, c_int64_t), &
        int(seed, c_int64_t), training%handle, held_out%handle), status)
  end subroutine

  subroutine mlp_trainer_create(model, options, trainer, status)
    type(mlp_model), intent(in) :: model
    type(mlp_options), intent(in), optional :: options
    type(mlp_trainer), intent(out) :: trainer
    integer, intent(out), optional :: status
    call finish(c_trainer_create(model%handle, or_no_options(options), trainer%handle), status)
  end subroutine

  subroutine mlp_trainer_fit(trainer, dataset, status, validation)
    type(mlp_trainer), intent(in) :: trainer
    type(mlp_dataset), intent(in) :: dataset
    type(mlp_dataset), intent(in), optional :: validation
    integer, intent(out), optional :: status
    call finish(c_trainer_fit(trainer%handle, dataset%handle, or_no_dataset(validation)), status)
  end subroutine

  subroutine mlp_trainer_resume(trainer, dataset, status, validation)
    type(mlp_trainer), intent(in) :: trainer
    type(mlp_dataset), intent(in) :: dataset
    type(mlp_dataset), intent(in), optional :: validation
    integer, intent(out), optional :: status
    call finish(c_trainer_resume(trainer%handle, dataset%handle, or_no_dataset(validation)), &
        status)
  end subroutine

  subroutine mlp_trainer_request_stop(trainer)
    type(mlp_trainer), intent(in) :: trainer
    call c_trainer_request_stop(trainer%handle)
  end subroutine

  pure real(c_double) function mlp_trainer_statistic(trainer, name)
    type(mlp_trainer), intent(in) :: trainer
    character(*), intent(in) :: name
    mlp_trainer_statistic = c_trainer_statistic(trainer%handle, c_text(name))
  end function

  function mlp_trainer_plan(trainer) result(string)
    type(mlp_trainer), intent(in) :: trainer
    character(text_length(c_trainer_plan(trainer%handle))) :: string
    call copy_text(c_trainer_plan(trainer%handle), string)
  end function

  subroutine mlp_trainer_step(trainer, batch, status, loss)
    type(mlp_trainer), intent(in) :: trainer
    type(mlp_dataset), intent(in) :: batch
    real(c_double) :: raw_loss
    real(c_double), intent(out), optional :: loss
    integer, intent(out), optional :: status
    raw_loss = 0
    call finish(c_trainer_step(trainer%handle, batch%handle, raw_loss), status)
    if (present(loss)) loss = raw_loss
  end subroutine

  subroutine mlp_trainer_fit_scaling(trainer, sample, status)
    type(mlp_trainer), intent(in) :: trainer
    type(mlp_dataset), intent(in) :: sample
    integer, intent(out), optional :: status
    call finish(c_trainer_fit_scaling(trainer%handle, sample%handle), status)
  end subroutine

  subroutine mlp_trainer_apply_gradient(trainer, status)
    type(mlp_trainer), intent(in) :: trainer
    integer, intent(out), optional :: status
    call finish(c_trainer_apply_gradient(trainer%handle), status)
  end subroutine
end module
