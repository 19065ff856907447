#include "capi/handles.hpp"

using namespace mlp;
using namespace mlp::capi;

namespace {

const Topology& topology_of(const mlp_model* model) { return deref(model, "model").topology; }

const Layer& layer_of(const mlp_model* model, Index layer) {
  return item(topology_of(model).layers(), layer, "layer");
}

const Layer& layer_of(const mlp_model* model, Index index, Index outputs, Index inputs) {
  const Layer& layer = layer_of(model, index);
  if (outputs != layer.outputs || inputs != layer.inputs) {
    fail(MLP_ERROR_ARGUMENT, "layer ", index, " is (", layer.outputs, ", ", layer.inputs,
         "), not (", outputs, ", ", inputs, ")");
  }
  return layer;
}

auto& scaling_of(auto* model, mlp_side side, Index count) {
  if (side != MLP_INPUTS && side != MLP_OUTPUTS) {
    fail(MLP_ERROR_ARGUMENT, "side is ", Index{side}, ", not MLP_INPUTS or MLP_OUTPUTS");
  }
  auto& scaling = side == MLP_INPUTS ? deref(model, "model").input_scaling
                                     : deref(model, "model").output_scaling;
  check_count(count, std::ssize(scaling.scale()), side == MLP_INPUTS ? "inputs" : "outputs");
  return scaling;
}

void check_finite(const float* values, Index count, const char* name) {
  if (values != nullptr && !all_finite({values, static_cast<std::size_t>(count)})) {
    fail(MLP_ERROR_DATA, name, " has a NaN or an infinity");
  }
}

void copy_out(std::span<const double> values, double* to, const char* name) {
  if (!values.empty()) std::copy(values.begin(), values.end(), non_null(to, name));
}

}  // namespace

mlp_status mlp_model_create(int64_t inputs, int64_t outputs, const mlp_options* options,
                            mlp_model** model) {
  return create(model, [&] {
    return create_model(inputs, outputs, or_none(options).over(default_settings()));
  });
}

mlp_status mlp_model_create_for(const mlp_dataset* dataset, const mlp_options* options,
                                mlp_model** model) {
  return create(model, [&] {
    return create_model(deref(dataset, "dataset"), or_none(options).over(default_settings()));
  });
}

mlp_status mlp_model_copy(const mlp_model* model, mlp_model** copy) {
  return create(copy, [&] { return deref(model, "model"); });
}

void mlp_model_free(mlp_model* model) { delete model; }

int64_t mlp_model_inputs(const mlp_model* model) {
  return accessor([&] { return topology_of(model).inputs(); });
}

int64_t mlp_model_outputs(const mlp_model* model) {
  return accessor([&] { return topology_of(model).outputs(); });
}

int64_t mlp_model_classes(const mlp_model* model) {
  return accessor([&] { return deref(model, "model").classes(); });
}

int64_t mlp_model_layers(const mlp_model* model) {
  return accessor([&] { return std::ssize(topology_of(model).layers()); });
}

int64_t mlp_model_layer_inputs(const mlp_model* model, int64_t layer) {
  return accessor([&] { return layer_of(model, layer).inputs; });
}

int64_t mlp_model_layer_outputs(const mlp_model* model, int64_t layer) {
  return accessor([&] { return layer_of(model, layer).outputs; });
}

const char* mlp_model_layer_activation(const mlp_model* model, int64_t layer) {
  thread_local std::string text;
  return accessor([&] { return (text = layer_of(model, layer).activation.name()).c_str(); });
}

const char* mlp_model_option(const mlp_model* model, const char* name) {
  thread_local std::string text;
  return accessor([&] {
    text = option_text(find_option(non_null(name, "name")).get(deref(model, "model").settings));
    return text.c_str();
  });
}

mlp_status mlp_model_get_layer(const mlp_model* model, int64_t layer, float* weight, float* bias,
                               int64_t outputs, int64_t inputs) {
  return guarded(
      [&] { layer_of(model, layer, outputs, inputs).read(model->parameters, weight, bias); });
}

mlp_status mlp_model_set_layer(mlp_model* model, int64_t layer, const float* weight,
                               const float* bias, int64_t outputs, int64_t inputs) {
  return guarded([&] {
    const Layer& chosen = layer_of(model, layer, outputs, inputs);
    check_finite(weight, outputs * inputs, "weight");
    check_finite(bias, outputs, "bias");
    chosen.write(weight, bias, model->parameters);
    model->state.latest.clear();
  });
}

int64_t mlp_model_parameters(const mlp_model* model) {
  return accessor([&] { return topology_of(model).parameter_count(); });
}

mlp_status mlp_model_get_parameters(const mlp_model* model, float* values, int64_t count) {
  return guarded([&] {
    check_count(count, topology_of(model).parameter_count(), "parameters");
    model->topology.read(model->parameters, non_null(values, "values"));
  });
}

mlp_status mlp_model_set_parameters(mlp_model* model, const float* values, int64_t count) {
  return guarded([&] {
    check_count(count, topology_of(model).parameter_count(), "parameters");
    check_finite(non_null(values, "values"), count, "values");
    model->topology.write(values, model->parameters);
    model->state.latest.clear();
  });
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
    Scaling& scaling = scaling_of(model, side, count);
    non_null(offset, "offset");
    non_null(scale, "scale");
    Scaling given({offset, offset + count}, {scale, scale + count});
    if (side == MLP_OUTPUTS && model->task() != Task::regression && !given.is_identity()) {
      fail(MLP_ERROR_ARGUMENT, "a classifier's outputs cannot be scaled");
    }
    scaling = std::move(given);
    model->scaling_is_final[side] = true;
    (side == MLP_INPUTS ? model->settings.scale : model->settings.target_scale).reset();
  });
}

mlp_status mlp_model_get_input_range(const mlp_model* model, double* minimum, double* maximum,
                                     int64_t inputs) {
  return guarded([&] {
    check_count(inputs, topology_of(model).inputs(), "inputs");
    copy_out(model->input_minimum, minimum, "minimum");
    copy_out(model->input_maximum, maximum, "maximum");
  });
}

const mlp_schema* mlp_model_schema(const mlp_model* model) {
  return accessor([&] { return wrap(&deref(model, "model").schema); });
}

mlp_status mlp_model_set_schema(mlp_model* model, const mlp_schema* schema) {
  return guarded([&] { deref(model, "model").set_schema(deref(unwrap(schema), "schema")); });
}

int64_t mlp_model_epochs(const mlp_model* model) {
  return accessor([&] { return deref(model, "model").history.epochs(); });
}

int64_t mlp_model_best_epoch(const mlp_model* model) {
  return accessor([&] { return deref(model, "model").history.best_epoch; });
}

const char* mlp_model_stop_reason(const mlp_model* model) {
  return accessor([&] { return name_of(deref(model, "model").history.stop_reason).data(); });
}

mlp_status mlp_model_get_history(const mlp_model* model, const char* name, double* values,
                                 int64_t epochs) {
  return guarded([&] {
    const History& history = deref(model, "model").history;
    check_count(epochs, history.epochs(), "epochs");
    std::vector<std::string_view> names;
    std::vector<std::span<const double>> series;
    History::for_each_series(history, [&](const char* known, const std::vector<double>& numbers) {
      names.emplace_back(known);
      series.emplace_back(numbers);
    });
    copy_out(series[find_name(names, non_null(name, "name"))], values, "values");
  });
}
