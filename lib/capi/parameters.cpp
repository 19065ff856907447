// A model's weights and scaling.
#include "capi/handles.hpp"

using namespace mlp;
using namespace mlp::capi;

namespace {

Index layer_node(const mlp_model* model, Index index, Index outputs, Index inputs) {
  const Graph& graph = network_of(model).graph;
  const Index node = item(graph.layers(), index, "layer");
  const Layer& layer = graph[node].layer;
  if (outputs != layer.outputs || inputs != layer.inputs) {
    fail(MLP_ERROR_ARGUMENT, "layer ", index, " is (", layer.outputs, ", ", layer.inputs,
         "), not (", outputs, ", ", inputs, ")");
  }
  return node;
}

Index norm_node(const mlp_model* model, Index node, Index width) {
  check_count(width, node_of_kind(network_of(model).graph, node, MLP_NODE_LAYER_NORM).width,
              "columns");
  return node;
}

template <class T>
void check_finite(const Network& network, const T* values, Index count, const char* name) {
  if (values == nullptr) return;
  if (!all_finite(std::span(values, count)))
    fail(MLP_ERROR_DATA, name, " has a NaN or an infinity");
  const auto overflows = [](T value) {
    return std::abs(value) > std::numeric_limits<float>::max();
  };
  if (sizeof(T) > sizeof(float) && network.precision() == Precision::float32 &&
      std::any_of(values, values + count, overflows))
    fail(MLP_ERROR_DATA, name, " has a value too large for float32");
}

template <class T>
void get_node(const mlp_model* model, Index node, T* weight, T* bias) {
  model->network.graph[node].layer.read(model->network.parameters, weight, bias);
}

// A run goes on from its latest weights, which need not be the model's. So setting the model's own
// weights again must change nothing at all.
void change_weights(mlp_model* model, std::optional<Index> node, const auto& write) {
  Parameters& parameters = model->network.parameters;
  const Parameters before = model->training->is_running ? parameters : Parameters();
  write(parameters);
  if (parameters != before) model->note_given_weights(node);
}

template <class T>
void set_node(mlp_model* model, Index node, const T* weight, const T* bias) {
  const Layer& layer = model->network.graph[node].layer;
  check_finite(model->network, weight, layer.outputs * layer.inputs, "weight");
  check_finite(model->network, bias, layer.outputs, "bias");
  change_weights(model, node,
                 [&](Parameters& parameters) { layer.write(weight, bias, parameters); });
}

template <class T>
mlp_status get_parameters(const mlp_model* model, T* values, Index count) {
  return guarded([&] {
    const Network& network = network_of(model);
    check_count(count, network.graph.parameter_count(), "parameters");
    network.graph.read(network.parameters, non_null(values, "values"));
  });
}

template <class T>
mlp_status set_parameters(mlp_model* model, const T* values, Index count) {
  return guarded([&] {
    const Network& network = network_of(model);
    check_count(count, network.graph.parameter_count(), "parameters");
    check_finite(network, non_null(values, "values"), count, "values");
    change_weights(model, std::nullopt,
                   [&](Parameters& parameters) { network.graph.write(values, parameters); });
  });
}

const Scaling& scaling_of(const mlp_model* model, mlp_side side) {
  if (side != MLP_INPUTS && side != MLP_OUTPUTS)
    fail(MLP_ERROR_ARGUMENT, "side is ", Index{side}, ", not MLP_INPUTS or MLP_OUTPUTS");
  return network_of(model).scaling[side];
}

const Scaling& scaling_of(const mlp_model* model, mlp_side side, Index count) {
  check_count(count, std::ssize(scaling_of(model, side).scale()),
              side == MLP_INPUTS ? "inputs" : "outputs");
  return scaling_of(model, side);
}

}  // namespace

mlp_status mlp_model_get_layer(const mlp_model* model, int64_t layer, float* weight, float* bias,
                               int64_t outputs, int64_t inputs) {
  return guarded([&] { get_node(model, layer_node(model, layer, outputs, inputs), weight, bias); });
}

mlp_status mlp_model_set_layer(mlp_model* model, int64_t layer, const float* weight,
                               const float* bias, int64_t outputs, int64_t inputs) {
  return guarded([&] { set_node(model, layer_node(model, layer, outputs, inputs), weight, bias); });
}

mlp_status mlp_model_get_layer_f64(const mlp_model* model, int64_t layer, double* weight,
                                   double* bias, int64_t outputs, int64_t inputs) {
  return guarded([&] { get_node(model, layer_node(model, layer, outputs, inputs), weight, bias); });
}

mlp_status mlp_model_set_layer_f64(mlp_model* model, int64_t layer, const double* weight,
                                   const double* bias, int64_t outputs, int64_t inputs) {
  return guarded([&] { set_node(model, layer_node(model, layer, outputs, inputs), weight, bias); });
}

mlp_status mlp_model_get_norm(const mlp_model* model, int64_t node, double* gain, double* bias,
                              int64_t width) {
  return guarded([&] { get_node(model, norm_node(model, node, width), gain, bias); });
}

mlp_status mlp_model_set_norm(mlp_model* model, int64_t node, const double* gain,
                              const double* bias, int64_t width) {
  return guarded([&] { set_node(model, norm_node(model, node, width), gain, bias); });
}

int64_t mlp_model_parameters(const mlp_model* model) {
  return accessor([&] { return network_of(model).graph.parameter_count(); });
}

mlp_status mlp_model_get_parameters(const mlp_model* model, float* values, int64_t count) {
  return get_parameters(model, values, count);
}

mlp_status mlp_model_set_parameters(mlp_model* model, const float* values, int64_t count) {
  return set_parameters(model, values, count);
}

mlp_status mlp_model_get_parameters_f64(const mlp_model* model, double* values, int64_t count) {
  return get_parameters(model, values, count);
}

mlp_status mlp_model_set_parameters_f64(mlp_model* model, const double* values, int64_t count) {
  return set_parameters(model, values, count);
}

mlp_status mlp_model_get_scaling(const mlp_model* model, mlp_side side, double* offset,
                                 double* scale, int64_t count) {
  return guarded([&] {
    const Scaling& scaling = scaling_of(model, side, count);
    copy_out(scaling.offset(), offset, "offset");
    copy_out(scaling.scale(), scale, "scale");
  });
}

mlp_status mlp_model_set_scaling(mlp_model* model, mlp_side side, const double* offset,
                                 const double* scale, int64_t count) {
  return guarded([&] {
    const Scaling& present = scaling_of(model, side, count);
    non_null(offset, "offset");
    non_null(scale, "scale");
    model->set_scaling(side,
                       {{offset, offset + count}, {scale, scale + count}, present.transforms()});
  });
}

mlp_status mlp_model_get_transform(const mlp_model* model, mlp_side side, int64_t column,
                                   mlp_transform* transform, double* power, double* centre,
                                   double* width) {
  return guarded([&] {
    const Transform& own = item(scaling_of(model, side).transforms(), column, "column");
    deref(transform, "transform") = own.kind;
    deref(power, "power") = own.power;
    deref(centre, "centre") = own.centre;
    deref(width, "width") = own.width;
  });
}

mlp_status mlp_model_set_transform(mlp_model* model, mlp_side side, int64_t column,
                                   mlp_transform transform, double power, double centre,
                                   double width) {
  return guarded([&] {
    const Scaling& present = scaling_of(model, side);
    std::vector<Transform> transforms = present.transforms();
    item(transforms, column, "column") = Transform::checked(transform, power, centre, width);
    model->set_scaling(side, {{present.offset().begin(), present.offset().end()},
                              {present.scale().begin(), present.scale().end()},
                              std::move(transforms)});
  });
}

mlp_status mlp_model_get_input_range(const mlp_model* model, double* minimum, double* maximum,
                                     int64_t inputs) {
  return guarded([&] {
    check_count(inputs, network_of(model).inputs(), "inputs");
    copy_out(model->network.input_minimum, minimum, "minimum");
    copy_out(model->network.input_maximum, maximum, "maximum");
  });
}
