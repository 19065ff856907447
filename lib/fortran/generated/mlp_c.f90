! Written by generate.py from the C headers. Do not edit.
module mlp_c
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    pure type(c_ptr) function c_last_error() bind(c, name='mlp_last_error')
      import
    end function
    integer(c_int) function c_set_error(status, message) bind(c, name='mlp_set_error')
      import
      integer(c_int), value :: status
      character(kind=c_char), intent(in) :: message(*)
    end function
    type(c_ptr) function c_alloc(bytes) bind(c, name='mlp_alloc')
      import
      integer(c_size_t), value :: bytes
    end function
    subroutine c_free(memory) bind(c, name='mlp_free')
      import
      type(c_ptr), value :: memory
    end subroutine
    pure type(c_ptr) function c_version() bind(c, name='mlp_version')
      import
    end function
    pure type(c_ptr) function c_system_info(name) bind(c, name='mlp_system_info')
      import
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int) function c_measure_peak(threads, gflops) bind(c, name='mlp_measure_peak')
      import
      integer(c_int), value :: threads
      real(c_double), intent(inout) :: gflops
    end function
    integer(c_int) function c_dataset_create(type, rows, x, columns, stride, dataset) bind(c, &
        name='mlp_dataset_create')
      import
      integer(c_int), value :: type
      integer(c_int64_t), value :: rows, columns, stride
      type(c_ptr), value :: x
      type(c_ptr), intent(inout) :: dataset
    end function
    subroutine c_dataset_free(dataset) bind(c, name='mlp_dataset_free')
      import
      type(c_ptr), value :: dataset
    end subroutine
    integer(c_int) function c_dataset_set_labels(dataset, labels, classes) bind(c, &
        name='mlp_dataset_set_labels')
      import
      type(c_ptr), value :: dataset, labels
      integer(c_int64_t), value :: classes
    end function
    integer(c_int) function c_dataset_set_targets(dataset, type, y, targets, stride) bind(c, &
        name='mlp_dataset_set_targets')
      import
      type(c_ptr), value :: dataset, y
      integer(c_int), value :: type
      integer(c_int64_t), value :: targets, stride
    end function
    integer(c_int) function c_dataset_set_weights(dataset, type, weights) bind(c, &
        name='mlp_dataset_set_weights')
      import
      type(c_ptr), value :: dataset, weights
      integer(c_int), value :: type
    end function
    integer(c_int) function c_dataset_set_derivatives(dataset, type, derivatives, targets, &
        columns) bind(c, name='mlp_dataset_set_derivatives')
      import
      type(c_ptr), value :: dataset, derivatives
      integer(c_int), value :: type
      integer(c_int64_t), value :: targets, columns
    end function
    integer(c_int) function c_dataset_set_schema(dataset, schema) bind(c, &
        name='mlp_dataset_set_schema')
      import
      type(c_ptr), value :: dataset, schema
    end function
    pure integer(c_int64_t) function c_dataset_rows(dataset) bind(c, name='mlp_dataset_rows')
      import
      type(c_ptr), value :: dataset
    end function
    pure integer(c_int64_t) function c_dataset_columns(dataset) bind(c, &
        name='mlp_dataset_columns')
      import
      type(c_ptr), value :: dataset
    end function
    pure integer(c_int64_t) function c_dataset_classes(dataset) bind(c, &
        name='mlp_dataset_classes')
      import
      type(c_ptr), value :: dataset
    end function
    pure integer(c_int64_t) function c_dataset_targets(dataset) bind(c, &
        name='mlp_dataset_targets')
      import
      type(c_ptr), value :: dataset
    end function
    pure integer(c_int) function c_dataset_type(dataset) bind(c, name='mlp_dataset_type')
      import
      type(c_ptr), value :: dataset
    end function
    pure integer(c_int) function c_dataset_has_derivatives(dataset) bind(c, &
        name='mlp_dataset_has_derivatives')
      import
      type(c_ptr), value :: dataset
    end function
    pure type(c_ptr) function c_dataset_schema(dataset) bind(c, name='mlp_dataset_schema')
      import
      type(c_ptr), value :: dataset
    end function
    integer(c_int) function c_dataset_read(dataset, first, rows, x, y, labels) bind(c, &
        name='mlp_dataset_read')
      import
      type(c_ptr), value :: dataset, x, y, labels
      integer(c_int64_t), value :: first, rows
    end function
    integer(c_int) function c_dataset_read_derivatives(dataset, first, rows, derivatives) bind(c, &
        name='mlp_dataset_read_derivatives')
      import
      type(c_ptr), value :: dataset
      integer(c_int64_t), value :: first, rows
      real(c_double), intent(inout) :: derivatives(*)
    end function
    integer(c_int) function c_file_identify(path, kind) bind(c, name='mlp_file_identify')
      import
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), intent(inout) :: kind
    end function
    integer(c_int) function c_file_check_output(path, kind, flags) bind(c, &
        name='mlp_file_check_output')
      import
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: kind, flags
    end function
    integer(c_int) function c_output_open(path, flags, output) bind(c, name='mlp_output_open')
      import
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: flags
      type(c_ptr), intent(inout) :: output
    end function
    integer(c_int) function c_output_write(output, bytes, size) bind(c, name='mlp_output_write')
      import
      type(c_ptr), value :: output, bytes
      integer(c_size_t), value :: size
    end function
    integer(c_int) function c_output_commit(output) bind(c, name='mlp_output_commit')
      import
      type(c_ptr), value :: output
    end function
    subroutine c_output_free(output) bind(c, name='mlp_output_free')
      import
      type(c_ptr), value :: output
    end subroutine
    integer(c_int) function c_model_save(model, path) bind(c, name='mlp_model_save')
      import
      type(c_ptr), value :: model
      character(kind=c_char), intent(in) :: path(*)
    end function
    integer(c_int) function c_model_save_ex(model, path, flags) bind(c, name='mlp_model_save_ex')
      import
      type(c_ptr), value :: model
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: flags
    end function
    integer(c_int) function c_model_load(path, model) bind(c, name='mlp_model_load')
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(inout) :: model
    end function
    integer(c_int) function c_model_save_memory(model, bytes, size) bind(c, &
        name='mlp_model_save_memory')
      import
      type(c_ptr), value :: model
      type(c_ptr), intent(inout) :: bytes
      integer(c_size_t), intent(inout) :: size
    end function
    integer(c_int) function c_model_load_memory(bytes, size, model) bind(c, &
        name='mlp_model_load_memory')
      import
      type(c_ptr), value :: bytes
      integer(c_size_t), value :: size
      type(c_ptr), intent(inout) :: model
    end function
    integer(c_int) function c_dataset_save(dataset, path, flags) bind(c, name='mlp_dataset_save')
      import
      type(c_ptr), value :: dataset
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: flags
    end function
    integer(c_int) function c_dataset_load(path, dataset) bind(c, name='mlp_dataset_load')
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(inout) :: dataset
    end function
    integer(c_int) function c_dataset_open(path, memory_budget, share, shares, dataset) bind(c, &
        name='mlp_dataset_open')
      import
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int64_t), value :: memory_budget
      integer(c_int), value :: share, shares
      type(c_ptr), intent(inout) :: dataset
    end function
    integer(c_int) function c_archive_open(path, flags, archive) bind(c, name='mlp_archive_open')
      import
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: flags
      type(c_ptr), intent(inout) :: archive
    end function
    integer(c_int) function c_archive_open_memory(bytes, size, archive) bind(c, &
        name='mlp_archive_open_memory')
      import
      type(c_ptr), value :: bytes
      integer(c_size_t), value :: size
      type(c_ptr), intent(inout) :: archive
    end function
    subroutine c_archive_free(archive) bind(c, name='mlp_archive_free')
      import
      type(c_ptr), value :: archive
    end subroutine
    pure integer(c_int64_t) function c_archive_arrays(archive) bind(c, name='mlp_archive_arrays')
      import
      type(c_ptr), value :: archive
    end function
    pure type(c_ptr) function c_archive_array_name(archive, index) bind(c, &
        name='mlp_archive_array_name')
      import
      type(c_ptr), value :: archive
      integer(c_int64_t), value :: index
    end function
    pure type(c_ptr) function c_archive_array_summary(archive, index) bind(c, &
        name='mlp_archive_array_summary')
      import
      type(c_ptr), value :: archive
      integer(c_int64_t), value :: index
    end function
    integer(c_int) function c_archive_read(archive, name, array) bind(c, name='mlp_archive_read')
      import
      type(c_ptr), value :: archive
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(inout) :: array
    end function
    integer(c_int) function c_archive_read_attribute(archive, object, name, array) bind(c, &
        name='mlp_archive_read_attribute')
      import
      type(c_ptr), value :: archive
      character(kind=c_char), intent(in) :: object(*), name(*)
      type(c_ptr), intent(inout) :: array
    end function
    subroutine c_array_free(array) bind(c, name='mlp_array_free')
      import
      type(c_ptr), value :: array
    end subroutine
    pure integer(c_int) function c_array_rank(array) bind(c, name='mlp_array_rank')
      import
      type(c_ptr), value :: array
    end function
    pure integer(c_int64_t) function c_array_extent(array, dimension) bind(c, &
        name='mlp_array_extent')
      import
      type(c_ptr), value :: array
      integer(c_int), value :: dimension
    end function
    pure integer(c_int64_t) function c_array_size(array) bind(c, name='mlp_array_size')
      import
      type(c_ptr), value :: array
    end function
    pure integer(c_int) function c_array_type(array) bind(c, name='mlp_array_type')
      import
      type(c_ptr), value :: array
    end function
    pure type(c_ptr) function c_array_data(array) bind(c, name='mlp_array_data')
      import
      type(c_ptr), value :: array
    end function
    pure type(c_ptr) function c_array_text(array, index) bind(c, name='mlp_array_text')
      import
      type(c_ptr), value :: array
      integer(c_int64_t), value :: index
    end function
    integer(c_int) function c_predictions_save(model, dataset, path, flags, threads, nan_rows) &
        bind(c, name='mlp_predictions_save')
      import
      type(c_ptr), value :: model, dataset
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: flags, threads
      integer(c_int64_t), intent(inout) :: nan_rows
    end function
    integer(c_int) function c_graph_create(inputs, graph) bind(c, name='mlp_graph_create')
      import
      integer(c_int64_t), value :: inputs
      type(c_ptr), intent(inout) :: graph
    end function
    subroutine c_graph_free(graph) bind(c, name='mlp_graph_free')
      import
      type(c_ptr), value :: graph
    end subroutine
    integer(c_int) function c_graph_dense(graph, source, units, activation, node) bind(c, &
        name='mlp_graph_dense')
      import
      type(c_ptr), value :: graph
      integer(c_int64_t), value :: source, units
      character(kind=c_char), intent(in) :: activation(*)
      integer(c_int64_t), intent(inout) :: node
    end function
    integer(c_int) function c_graph_activation(graph, source, activation, node) bind(c, &
        name='mlp_graph_activation')
      import
      type(c_ptr), value :: graph
      integer(c_int64_t), value :: source
      character(kind=c_char), intent(in) :: activation(*)
      integer(c_int64_t), intent(inout) :: node
    end function
    integer(c_int) function c_graph_add(graph, first, second, factor, node) bind(c, &
        name='mlp_graph_add')
      import
      type(c_ptr), value :: graph
      integer(c_int64_t), value :: first, second
      real(c_double), value :: factor
      integer(c_int64_t), intent(inout) :: node
    end function
    integer(c_int) function c_graph_multiply(graph, first, second, node) bind(c, &
        name='mlp_graph_multiply')
      import
      type(c_ptr), value :: graph
      integer(c_int64_t), value :: first, second
      integer(c_int64_t), intent(inout) :: node
    end function
    integer(c_int) function c_graph_affine(graph, source, scale, shift, width, node) bind(c, &
        name='mlp_graph_affine')
      import
      type(c_ptr), value :: graph, scale, shift
      integer(c_int64_t), value :: source, width
      integer(c_int64_t), intent(inout) :: node
    end function
    integer(c_int) function c_graph_select(graph, source, columns, count, node) bind(c, &
        name='mlp_graph_select')
      import
      type(c_ptr), value :: graph
      integer(c_int64_t), value :: source, count
      integer(c_int64_t), intent(in) :: columns(*)
      integer(c_int64_t), intent(inout) :: node
    end function
    integer(c_int) function c_graph_concatenate(graph, sources, count, node) bind(c, &
        name='mlp_graph_concatenate')
      import
      type(c_ptr), value :: graph
      integer(c_int64_t), intent(in) :: sources(*)
      integer(c_int64_t), value :: count
      integer(c_int64_t), intent(inout) :: node
    end function
    integer(c_int) function c_graph_layer_norm(graph, source, epsilon, node) bind(c, &
        name='mlp_graph_layer_norm')
      import
      type(c_ptr), value :: graph
      integer(c_int64_t), value :: source
      real(c_double), value :: epsilon
      integer(c_int64_t), intent(inout) :: node
    end function
    pure integer(c_int64_t) function c_graph_nodes(graph) bind(c, name='mlp_graph_nodes')
      import
      type(c_ptr), value :: graph
    end function
    pure integer(c_int) function c_graph_node_kind(graph, node) bind(c, &
        name='mlp_graph_node_kind')
      import
      type(c_ptr), value :: graph
      integer(c_int64_t), value :: node
    end function
    pure integer(c_int64_t) function c_graph_node_width(graph, node) bind(c, &
        name='mlp_graph_node_width')
      import
      type(c_ptr), value :: graph
      integer(c_int64_t), value :: node
    end function
    pure integer(c_int64_t) function c_graph_node_sources(graph, node) bind(c, &
        name='mlp_graph_node_sources')
      import
      type(c_ptr), value :: graph
      integer(c_int64_t), value :: node
    end function
    pure integer(c_int64_t) function c_graph_node_source(graph, node, index) bind(c, &
        name='mlp_graph_node_source')
      import
      type(c_ptr), value :: graph
      integer(c_int64_t), value :: node, index
    end function
    pure integer(c_int64_t) function c_graph_node_layer(graph, node) bind(c, &
        name='mlp_graph_node_layer')
      import
      type(c_ptr), value :: graph
      integer(c_int64_t), value :: node
    end function
    pure type(c_ptr) function c_graph_node_activation(graph, node) bind(c, &
        name='mlp_graph_node_activation')
      import
      type(c_ptr), value :: graph
      integer(c_int64_t), value :: node
    end function
    integer(c_int) function c_graph_get_constant(graph, node, value) bind(c, &
        name='mlp_graph_get_constant')
      import
      type(c_ptr), value :: graph
      integer(c_int64_t), value :: node
      real(c_double), intent(inout) :: value
    end function
    integer(c_int) function c_graph_get_affine(graph, node, scale, shift, width) bind(c, &
        name='mlp_graph_get_affine')
      import
      type(c_ptr), value :: graph
      integer(c_int64_t), value :: node, width
      real(c_double), intent(inout) :: scale(*), shift(*)
    end function
    integer(c_int) function c_graph_get_columns(graph, node, columns, count) bind(c, &
        name='mlp_graph_get_columns')
      import
      type(c_ptr), value :: graph
      integer(c_int64_t), value :: node, count
      integer(c_int64_t), intent(inout) :: columns(*)
    end function
    integer(c_int) function c_model_create(inputs, outputs, options, model) bind(c, &
        name='mlp_model_create')
      import
      integer(c_int64_t), value :: inputs, outputs
      type(c_ptr), value :: options
      type(c_ptr), intent(inout) :: model
    end function
    integer(c_int) function c_model_create_for(dataset, options, model) bind(c, &
        name='mlp_model_create_for')
      import
      type(c_ptr), value :: dataset, options
      type(c_ptr), intent(inout) :: model
    end function
    integer(c_int) function c_model_create_from_graph(graph, options, model) bind(c, &
        name='mlp_model_create_from_graph')
      import
      type(c_ptr), value :: graph, options
      type(c_ptr), intent(inout) :: model
    end function
    integer(c_int) function c_model_create_ensemble(members, count, model) bind(c, &
        name='mlp_model_create_ensemble')
      import
      type(c_ptr), intent(in) :: members(*)
      integer(c_int64_t), value :: count
      type(c_ptr), intent(inout) :: model
    end function
    integer(c_int) function c_model_copy(model, copy) bind(c, name='mlp_model_copy')
      import
      type(c_ptr), value :: model
      type(c_ptr), intent(inout) :: copy
    end function
    subroutine c_model_free(model) bind(c, name='mlp_model_free')
      import
      type(c_ptr), value :: model
    end subroutine
    integer(c_int) function c_model_set_precision(model, precision) bind(c, &
        name='mlp_model_set_precision')
      import
      type(c_ptr), value :: model
      character(kind=c_char), intent(in) :: precision(*)
    end function
    pure type(c_ptr) function c_model_graph(model) bind(c, name='mlp_model_graph')
      import
      type(c_ptr), value :: model
    end function
    pure integer(c_int64_t) function c_model_members(model) bind(c, name='mlp_model_members')
      import
      type(c_ptr), value :: model
    end function
    pure integer(c_int64_t) function c_model_inputs(model) bind(c, name='mlp_model_inputs')
      import
      type(c_ptr), value :: model
    end function
    pure integer(c_int64_t) function c_model_outputs(model) bind(c, name='mlp_model_outputs')
      import
      type(c_ptr), value :: model
    end function
    pure integer(c_int64_t) function c_model_classes(model) bind(c, name='mlp_model_classes')
      import
      type(c_ptr), value :: model
    end function
    pure integer(c_int64_t) function c_model_layers(model) bind(c, name='mlp_model_layers')
      import
      type(c_ptr), value :: model
    end function
    pure integer(c_int64_t) function c_model_layer_inputs(model, layer) bind(c, &
        name='mlp_model_layer_inputs')
      import
      type(c_ptr), value :: model
      integer(c_int64_t), value :: layer
    end function
    pure integer(c_int64_t) function c_model_layer_outputs(model, layer) bind(c, &
        name='mlp_model_layer_outputs')
      import
      type(c_ptr), value :: model
      integer(c_int64_t), value :: layer
    end function
    pure type(c_ptr) function c_model_layer_activation(model, layer) bind(c, &
        name='mlp_model_layer_activation')
      import
      type(c_ptr), value :: model
      integer(c_int64_t), value :: layer
    end function
    pure type(c_ptr) function c_model_option(model, name) bind(c, name='mlp_model_option')
      import
      type(c_ptr), value :: model
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int) function c_model_get_layer(model, layer, weight, bias, outputs, inputs) bind(c, &
        name='mlp_model_get_layer')
      import
      type(c_ptr), value :: model
      integer(c_int64_t), value :: layer, outputs, inputs
      real(c_float), intent(inout) :: weight(*), bias(*)
    end function
    integer(c_int) function c_model_set_layer(model, layer, weight, bias, outputs, inputs) bind(c, &
        name='mlp_model_set_layer')
      import
      type(c_ptr), value :: model
      integer(c_int64_t), value :: layer, outputs, inputs
      real(c_float), intent(in) :: weight(*), bias(*)
    end function
    integer(c_int) function c_model_get_layer_f64(model, layer, weight, bias, outputs, inputs) &
        bind(c, name='mlp_model_get_layer_f64')
      import
      type(c_ptr), value :: model
      integer(c_int64_t), value :: layer, outputs, inputs
      real(c_double), intent(inout) :: weight(*), bias(*)
    end function
    integer(c_int) function c_model_set_layer_f64(model, layer, weight, bias, outputs, inputs) &
        bind(c, name='mlp_model_set_layer_f64')
      import
      type(c_ptr), value :: model
      integer(c_int64_t), value :: layer, outputs, inputs
      real(c_double), intent(in) :: weight(*), bias(*)
    end function
    integer(c_int) function c_model_get_norm(model, node, gain, bias, width) bind(c, &
        name='mlp_model_get_norm')
      import
      type(c_ptr), value :: model
      integer(c_int64_t), value :: node, width
      real(c_double), intent(inout) :: gain(*), bias(*)
    end function
    integer(c_int) function c_model_set_norm(model, node, gain, bias, width) bind(c, &
        name='mlp_model_set_norm')
      import
      type(c_ptr), value :: model
      integer(c_int64_t), value :: node, width
      real(c_double), intent(in) :: gain(*), bias(*)
    end function
    pure integer(c_int64_t) function c_model_parameters(model) bind(c, &
        name='mlp_model_parameters')
      import
      type(c_ptr), value :: model
    end function
    integer(c_int) function c_model_get_parameters(model, values, count) bind(c, &
        name='mlp_model_get_parameters')
      import
      type(c_ptr), value :: model
      real(c_float), intent(inout) :: values(*)
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_model_set_parameters(model, values, count) bind(c, &
        name='mlp_model_set_parameters')
      import
      type(c_ptr), value :: model
      real(c_float), intent(in) :: values(*)
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_model_get_parameters_f64(model, values, count) bind(c, &
        name='mlp_model_get_parameters_f64')
      import
      type(c_ptr), value :: model
      real(c_double), intent(inout) :: values(*)
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_model_set_parameters_f64(model, values, count) bind(c, &
        name='mlp_model_set_parameters_f64')
      import
      type(c_ptr), value :: model
      real(c_double), intent(in) :: values(*)
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_model_get_scaling(model, side, offset, scale, count) bind(c, &
        name='mlp_model_get_scaling')
      import
      type(c_ptr), value :: model
      integer(c_int), value :: side
      real(c_double), intent(inout) :: offset(*), scale(*)
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_model_set_scaling(model, side, offset, scale, count) bind(c, &
        name='mlp_model_set_scaling')
      import
      type(c_ptr), value :: model
      integer(c_int), value :: side
      real(c_double), intent(in) :: offset(*), scale(*)
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_model_get_transform(model, side, column, transform, power, centre, &
        width) bind(c, name='mlp_model_get_transform')
      import
      type(c_ptr), value :: model
      integer(c_int), value :: side
      integer(c_int64_t), value :: column
      integer(c_int), intent(inout) :: transform
      real(c_double), intent(inout) :: power, centre, width
    end function
    integer(c_int) function c_model_set_transform(model, side, column, transform, power, centre, &
        width) bind(c, name='mlp_model_set_transform')
      import
      type(c_ptr), value :: model
      integer(c_int), value :: side, transform
      integer(c_int64_t), value :: column
      real(c_double), value :: power, centre, width
    end function
    integer(c_int) function c_model_get_input_range(model, minimum, maximum, inputs) bind(c, &
        name='mlp_model_get_input_range')
      import
      type(c_ptr), value :: model
      real(c_double), intent(inout) :: minimum(*), maximum(*)
      integer(c_int64_t), value :: inputs
    end function
    pure type(c_ptr) function c_model_schema(model) bind(c, name='mlp_model_schema')
      import
      type(c_ptr), value :: model
    end function
    integer(c_int) function c_model_set_schema(model, schema) bind(c, name='mlp_model_set_schema')
      import
      type(c_ptr), value :: model, schema
    end function
    integer(c_int) function c_model_encode(model, rows, cells, columns, x, inputs) bind(c, &
        name='mlp_model_encode')
      import
      type(c_ptr), value :: model
      integer(c_int64_t), value :: rows, columns, inputs
      real(c_double), intent(in) :: cells(*)
      real(c_double), intent(inout) :: x(*)
    end function
    pure integer(c_int64_t) function c_model_epochs(model) bind(c, name='mlp_model_epochs')
      import
      type(c_ptr), value :: model
    end function
    pure integer(c_int64_t) function c_model_best_epoch(model) bind(c, &
        name='mlp_model_best_epoch')
      import
      type(c_ptr), value :: model
    end function
    pure type(c_ptr) function c_model_stop_reason(model) bind(c, name='mlp_model_stop_reason')
      import
      type(c_ptr), value :: model
    end function
    pure type(c_ptr) function c_model_trials(model) bind(c, name='mlp_model_trials')
      import
      type(c_ptr), value :: model
    end function
    integer(c_int) function c_model_get_held_out_loss(model, loss) bind(c, &
        name='mlp_model_get_held_out_loss')
      import
      type(c_ptr), value :: model
      real(c_double), intent(inout) :: loss
    end function
    integer(c_int) function c_model_get_history(model, name, values, epochs) bind(c, &
        name='mlp_model_get_history')
      import
      type(c_ptr), value :: model
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(inout) :: values(*)
      integer(c_int64_t), value :: epochs
    end function
    integer(c_int) function c_options_create(options) bind(c, name='mlp_options_create')
      import
      type(c_ptr), intent(inout) :: options
    end function
    subroutine c_options_free(options) bind(c, name='mlp_options_free')
      import
      type(c_ptr), value :: options
    end subroutine
    integer(c_int) function c_options_set(options, name, value) bind(c, name='mlp_options_set')
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: name(*), value(*)
    end function
    integer(c_int) function c_options_set_int(options, name, value) bind(c, &
        name='mlp_options_set_int')
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: value
    end function
    integer(c_int) function c_options_set_real(options, name, value) bind(c, &
        name='mlp_options_set_real')
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
    end function
    pure integer(c_int64_t) function c_option_count() bind(c, name='mlp_option_count')
      import
    end function
    pure type(c_ptr) function c_option_name(index) bind(c, name='mlp_option_name')
      import
      integer(c_int64_t), value :: index
    end function
    pure type(c_ptr) function c_option_group(index) bind(c, name='mlp_option_group')
      import
      integer(c_int64_t), value :: index
    end function
    pure type(c_ptr) function c_option_default(index) bind(c, name='mlp_option_default')
      import
      integer(c_int64_t), value :: index
    end function
    pure type(c_ptr) function c_option_help(index) bind(c, name='mlp_option_help')
      import
      integer(c_int64_t), value :: index
    end function
    integer(c_int) function c_predict(model, rows, x, inputs, y, outputs) bind(c, &
        name='mlp_predict')
      import
      type(c_ptr), value :: model
      integer(c_int64_t), value :: rows, inputs, outputs
      real(c_float), intent(in) :: x(*)
      real(c_float), intent(inout) :: y(*)
    end function
    integer(c_int) function c_predict_f64(model, rows, x, inputs, y, outputs) bind(c, &
        name='mlp_predict_f64')
      import
      type(c_ptr), value :: model
      integer(c_int64_t), value :: rows, inputs, outputs
      real(c_double), intent(in) :: x(*)
      real(c_double), intent(inout) :: y(*)
    end function
    integer(c_int) function c_predict_ex(model, rows, x_type, x, inputs, x_stride, y_type, y, &
        outputs, y_stride, threads) bind(c, name='mlp_predict_ex')
      import
      type(c_ptr), value :: model, x, y
      integer(c_int64_t), value :: rows, inputs, x_stride, outputs, y_stride
      integer(c_int), value :: x_type, y_type, threads
    end function
    integer(c_int) function c_predict_classes(model, rows, x, inputs, classes) bind(c, &
        name='mlp_predict_classes')
      import
      type(c_ptr), value :: model
      integer(c_int64_t), value :: rows, inputs
      real(c_float), intent(in) :: x(*)
      integer(c_int32_t), intent(inout) :: classes(*)
    end function
    integer(c_int) function c_predict_classes_ex(model, rows, x_type, x, inputs, x_stride, &
        classes, threads) bind(c, name='mlp_predict_classes_ex')
      import
      type(c_ptr), value :: model, x
      integer(c_int64_t), value :: rows, inputs, x_stride
      integer(c_int), value :: x_type, threads
      integer(c_int32_t), intent(inout) :: classes(*)
    end function
    integer(c_int) function c_predict_dataset(model, dataset, first, rows, y, outputs, classes, &
        threads) bind(c, name='mlp_predict_dataset')
      import
      type(c_ptr), value :: model, dataset, y, classes
      integer(c_int64_t), value :: first, rows, outputs
      integer(c_int), value :: threads
    end function
    integer(c_int) function c_predict_dataset_ex(model, dataset, first, rows, y, outputs, classes, &
        spread, jacobian, hessian, inputs, threads) bind(c, name='mlp_predict_dataset_ex')
      import
      type(c_ptr), value :: model, dataset, y, classes, spread, jacobian, hessian
      integer(c_int64_t), value :: first, rows, outputs, inputs
      integer(c_int), value :: threads
    end function
    integer(c_int) function c_predict_spread(model, rows, x, inputs, y, outputs, spread) bind(c, &
        name='mlp_predict_spread')
      import
      type(c_ptr), value :: model
      integer(c_int64_t), value :: rows, inputs, outputs
      real(c_float), intent(in) :: x(*)
      real(c_float), intent(inout) :: y(*), spread(*)
    end function
    integer(c_int) function c_predict_spread_f64(model, rows, x, inputs, y, outputs, spread) &
        bind(c, name='mlp_predict_spread_f64')
      import
      type(c_ptr), value :: model
      integer(c_int64_t), value :: rows, inputs, outputs
      real(c_double), intent(in) :: x(*)
      real(c_double), intent(inout) :: y(*), spread(*)
    end function
    integer(c_int) function c_find_extrapolation(model, rows, type, x, inputs, outside) bind(c, &
        name='mlp_find_extrapolation')
      import
      type(c_ptr), value :: model, x
      integer(c_int64_t), value :: rows, inputs
      integer(c_int), value :: type
      integer(c_int32_t), intent(inout) :: outside(*)
    end function
    integer(c_int) function c_find_extrapolation_dataset(model, dataset, first, rows, outside) &
        bind(c, name='mlp_find_extrapolation_dataset')
      import
      type(c_ptr), value :: model, dataset
      integer(c_int64_t), value :: first, rows
      integer(c_int32_t), intent(inout) :: outside(*)
    end function
    integer(c_int) function c_jacobian(model, rows, x, inputs, y, outputs, jacobian) bind(c, &
        name='mlp_jacobian')
      import
      type(c_ptr), value :: model, x, y, jacobian
      integer(c_int64_t), value :: rows, inputs, outputs
    end function
    integer(c_int) function c_jacobian_f64(model, rows, x, inputs, y, outputs, jacobian) bind(c, &
        name='mlp_jacobian_f64')
      import
      type(c_ptr), value :: model, x, y, jacobian
      integer(c_int64_t), value :: rows, inputs, outputs
    end function
    integer(c_int) function c_vjp(model, rows, x, inputs, v, y, outputs, result) bind(c, &
        name='mlp_vjp')
      import
      type(c_ptr), value :: model, x, v, y, result
      integer(c_int64_t), value :: rows, inputs, outputs
    end function
    integer(c_int) function c_vjp_f64(model, rows, x, inputs, v, y, outputs, result) bind(c, &
        name='mlp_vjp_f64')
      import
      type(c_ptr), value :: model, x, v, y, result
      integer(c_int64_t), value :: rows, inputs, outputs
    end function
    integer(c_int) function c_jvp(model, rows, x, inputs, v, y, outputs, result) bind(c, &
        name='mlp_jvp')
      import
      type(c_ptr), value :: model, x, v, y, result
      integer(c_int64_t), value :: rows, inputs, outputs
    end function
    integer(c_int) function c_jvp_f64(model, rows, x, inputs, v, y, outputs, result) bind(c, &
        name='mlp_jvp_f64')
      import
      type(c_ptr), value :: model, x, v, y, result
      integer(c_int64_t), value :: rows, inputs, outputs
    end function
    integer(c_int) function c_hessian(model, rows, x, inputs, y, outputs, jacobian, hessian) &
        bind(c, name='mlp_hessian')
      import
      type(c_ptr), value :: model, x, y, jacobian, hessian
      integer(c_int64_t), value :: rows, inputs, outputs
    end function
    integer(c_int) function c_hessian_f64(model, rows, x, inputs, y, outputs, jacobian, hessian) &
        bind(c, name='mlp_hessian_f64')
      import
      type(c_ptr), value :: model, x, y, jacobian, hessian
      integer(c_int64_t), value :: rows, inputs, outputs
    end function
    integer(c_int) function c_hvp(model, rows, x, inputs, v, y, outputs, jacobian, result) bind(c, &
        name='mlp_hvp')
      import
      type(c_ptr), value :: model, x, v, y, jacobian, result
      integer(c_int64_t), value :: rows, inputs, outputs
    end function
    integer(c_int) function c_hvp_f64(model, rows, x, inputs, v, y, outputs, jacobian, result) &
        bind(c, name='mlp_hvp_f64')
      import
      type(c_ptr), value :: model, x, v, y, jacobian, result
      integer(c_int64_t), value :: rows, inputs, outputs
    end function
    integer(c_int) function c_evaluate(model, dataset, threads, metrics) bind(c, &
        name='mlp_evaluate')
      import
      type(c_ptr), value :: model, dataset
      integer(c_int), value :: threads
      type(c_ptr), intent(inout) :: metrics
    end function
    subroutine c_metrics_free(metrics) bind(c, name='mlp_metrics_free')
      import
      type(c_ptr), value :: metrics
    end subroutine
    integer(c_int) function c_metrics_get(metrics, name, index, value) bind(c, &
        name='mlp_metrics_get')
      import
      type(c_ptr), value :: metrics
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: index
      real(c_double), intent(inout) :: value
    end function
    integer(c_int) function c_metrics_confusion(metrics, counts, classes) bind(c, &
        name='mlp_metrics_confusion')
      import
      type(c_ptr), value :: metrics
      integer(c_int64_t), intent(inout) :: counts(*)
      integer(c_int64_t), value :: classes
    end function
    integer(c_int) function c_schema_create(schema) bind(c, name='mlp_schema_create')
      import
      type(c_ptr), intent(inout) :: schema
    end function
    subroutine c_schema_free(schema) bind(c, name='mlp_schema_free')
      import
      type(c_ptr), value :: schema
    end subroutine
    integer(c_int) function c_schema_add_column(schema, name, category_names, categories, &
        has_gaps) bind(c, name='mlp_schema_add_column')
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(in) :: category_names(*)
      integer(c_int64_t), value :: categories
      integer(c_int), value :: has_gaps
    end function
    integer(c_int) function c_schema_set_fill(schema, column, fill) bind(c, &
        name='mlp_schema_set_fill')
      import
      type(c_ptr), value :: schema
      integer(c_int64_t), value :: column
      real(c_double), value :: fill
    end function
    integer(c_int) function c_schema_add_target(schema, name) bind(c, &
        name='mlp_schema_add_target')
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int) function c_schema_add_class(schema, name) bind(c, name='mlp_schema_add_class')
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int) function c_schema_set_note(schema, key, text) bind(c, &
        name='mlp_schema_set_note')
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: key(*), text(*)
    end function
    pure integer(c_int64_t) function c_schema_columns(schema) bind(c, name='mlp_schema_columns')
      import
      type(c_ptr), value :: schema
    end function
    pure type(c_ptr) function c_schema_column_name(schema, column) bind(c, &
        name='mlp_schema_column_name')
      import
      type(c_ptr), value :: schema
      integer(c_int64_t), value :: column
    end function
    pure integer(c_int) function c_schema_column_has_gaps(schema, column) bind(c, &
        name='mlp_schema_column_has_gaps')
      import
      type(c_ptr), value :: schema
      integer(c_int64_t), value :: column
    end function
    pure real(c_double) function c_schema_column_fill(schema, column) bind(c, &
        name='mlp_schema_column_fill')
      import
      type(c_ptr), value :: schema
      integer(c_int64_t), value :: column
    end function
    pure integer(c_int64_t) function c_schema_categories(schema, column) bind(c, &
        name='mlp_schema_categories')
      import
      type(c_ptr), value :: schema
      integer(c_int64_t), value :: column
    end function
    pure type(c_ptr) function c_schema_category_name(schema, column, category) bind(c, &
        name='mlp_schema_category_name')
      import
      type(c_ptr), value :: schema
      integer(c_int64_t), value :: column, category
    end function
    pure integer(c_int64_t) function c_schema_targets(schema) bind(c, name='mlp_schema_targets')
      import
      type(c_ptr), value :: schema
    end function
    pure type(c_ptr) function c_schema_target_name(schema, target) bind(c, &
        name='mlp_schema_target_name')
      import
      type(c_ptr), value :: schema
      integer(c_int64_t), value :: target
    end function
    pure integer(c_int64_t) function c_schema_classes(schema) bind(c, name='mlp_schema_classes')
      import
      type(c_ptr), value :: schema
    end function
    pure type(c_ptr) function c_schema_class_name(schema, index) bind(c, &
        name='mlp_schema_class_name')
      import
      type(c_ptr), value :: schema
      integer(c_int64_t), value :: index
    end function
    pure type(c_ptr) function c_schema_note(schema, key) bind(c, name='mlp_schema_note')
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: key(*)
    end function
    pure type(c_ptr) function c_schema_next_note(schema, key) bind(c, name='mlp_schema_next_note')
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: key(*)
    end function
    integer(c_int) function c_match_names(wanted, wanted_count, names, name_count, indices) &
        bind(c, name='mlp_match_names')
      import
      type(c_ptr), intent(in) :: wanted(*), names(*)
      integer(c_int64_t), value :: wanted_count, name_count
      integer(c_int64_t), intent(inout) :: indices(*)
    end function
    integer(c_int) function c_train(dataset, options, model) bind(c, name='mlp_train')
      import
      type(c_ptr), value :: dataset, options
      type(c_ptr), intent(inout) :: model
    end function
    integer(c_int) function c_dataset_fold(dataset, fold, folds, seed, training, held_out) bind(c, &
        name='mlp_dataset_fold')
      import
      type(c_ptr), value :: dataset
      integer(c_int64_t), value :: fold, folds, seed
      type(c_ptr), intent(inout) :: training, held_out
    end function
    integer(c_int) function c_trainer_create(model, options, trainer) bind(c, &
        name='mlp_trainer_create')
      import
      type(c_ptr), value :: model, options
      type(c_ptr), intent(inout) :: trainer
    end function
    subroutine c_trainer_free(trainer) bind(c, name='mlp_trainer_free')
      import
      type(c_ptr), value :: trainer
    end subroutine
    integer(c_int) function c_trainer_set_option(trainer, name, value) bind(c, &
        name='mlp_trainer_set_option')
      import
      type(c_ptr), value :: trainer
      character(kind=c_char), intent(in) :: name(*), value(*)
    end function
    integer(c_int) function c_trainer_fit(trainer, dataset, validation) bind(c, &
        name='mlp_trainer_fit')
      import
      type(c_ptr), value :: trainer, dataset, validation
    end function
    integer(c_int) function c_trainer_resume(trainer, dataset, validation) bind(c, &
        name='mlp_trainer_resume')
      import
      type(c_ptr), value :: trainer, dataset, validation
    end function
    integer(c_int) function c_trainer_on_epoch(trainer, callback, user) bind(c, &
        name='mlp_trainer_on_epoch')
      import
      type(c_ptr), value :: trainer, user
      type(c_funptr), value :: callback
    end function
    integer(c_int) function c_trainer_on_progress(trainer, callback, user) bind(c, &
        name='mlp_trainer_on_progress')
      import
      type(c_ptr), value :: trainer, user
      type(c_funptr), value :: callback
    end function
    integer(c_int) function c_trainer_set_checkpoint(trainer, path, epochs) bind(c, &
        name='mlp_trainer_set_checkpoint')
      import
      type(c_ptr), value :: trainer, path
      integer(c_int64_t), value :: epochs
    end function
    subroutine c_trainer_request_stop(trainer) bind(c, name='mlp_trainer_request_stop')
      import
      type(c_ptr), value :: trainer
    end subroutine
    pure real(c_double) function c_trainer_statistic(trainer, name) bind(c, &
        name='mlp_trainer_statistic')
      import
      type(c_ptr), value :: trainer
      character(kind=c_char), intent(in) :: name(*)
    end function
    pure type(c_ptr) function c_trainer_plan(trainer) bind(c, name='mlp_trainer_plan')
      import
      type(c_ptr), value :: trainer
    end function
    integer(c_int) function c_trainer_step(trainer, batch, loss) bind(c, name='mlp_trainer_step')
      import
      type(c_ptr), value :: trainer, batch
      real(c_double), intent(inout) :: loss
    end function
    integer(c_int) function c_trainer_step_targets(trainer, type, rows, x, inputs, y, outputs, &
        loss) bind(c, name='mlp_trainer_step_targets')
      import
      type(c_ptr), value :: trainer, x, y
      integer(c_int), value :: type
      integer(c_int64_t), value :: rows, inputs, outputs
      real(c_double), intent(inout) :: loss
    end function
    integer(c_int) function c_trainer_step_labels(trainer, type, rows, x, inputs, labels, loss) &
        bind(c, name='mlp_trainer_step_labels')
      import
      type(c_ptr), value :: trainer, x
      integer(c_int), value :: type
      integer(c_int64_t), value :: rows, inputs
      integer(c_int32_t), intent(in) :: labels(*)
      real(c_double), intent(inout) :: loss
    end function
    integer(c_int) function c_trainer_fit_scaling(trainer, sample) bind(c, &
        name='mlp_trainer_fit_scaling')
      import
      type(c_ptr), value :: trainer, sample
    end function
    integer(c_int) function c_trainer_gradient(trainer, batch, loss, gradient, count) bind(c, &
        name='mlp_trainer_gradient')
      import
      type(c_ptr), value :: trainer, batch
      real(c_double), intent(inout) :: loss
      real(c_float), intent(inout) :: gradient(*)
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_trainer_gradient_f64(trainer, batch, loss, gradient, count) bind(c, &
        name='mlp_trainer_gradient_f64')
      import
      type(c_ptr), value :: trainer, batch
      real(c_double), intent(inout) :: loss, gradient(*)
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_trainer_accumulate(trainer, type, rows, x, inputs, dy, outputs, &
        djacobian) bind(c, name='mlp_trainer_accumulate')
      import
      type(c_ptr), value :: trainer, x, dy, djacobian
      integer(c_int), value :: type
      integer(c_int64_t), value :: rows, inputs, outputs
    end function
    integer(c_int) function c_trainer_take_gradient(trainer, gradient, count) bind(c, &
        name='mlp_trainer_take_gradient')
      import
      type(c_ptr), value :: trainer
      real(c_double), intent(inout) :: gradient(*)
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_trainer_apply_gradient(trainer) bind(c, &
        name='mlp_trainer_apply_gradient')
      import
      type(c_ptr), value :: trainer
    end function
    integer(c_int) function c_trainer_set_group(trainer, rank, size, reduce, user) bind(c, &
        name='mlp_trainer_set_group')
      import
      type(c_ptr), value :: trainer, user
      integer(c_int), value :: rank, size
      type(c_funptr), value :: reduce
    end function
    integer(c_int) function c_group_run(rank, size, reduce, user, phase, context) bind(c, &
        name='mlp_group_run')
      import
      integer(c_int), value :: rank, size
      type(c_funptr), value :: reduce, phase
      type(c_ptr), value :: user, context
    end function
  end interface
end module
