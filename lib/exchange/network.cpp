#include "exchange/network.hpp"

#include <cmath>
#include <span>

namespace mlp::exchange {
namespace {

Scaling scaling_of(const mlp_model* model, mlp_side side, Index count) {
  Scaling scaling{std::vector<double>(count), std::vector<double>(count)};
  check(mlp_model_get_scaling(model, side, scaling.offset.data(), scaling.scale.data(), count));
  return scaling;
}

std::vector<Column> columns_of(const mlp_model* model) {
  const mlp_schema* schema = mlp_model_schema(model);
  std::vector<Column> columns(mlp_schema_columns(schema));
  for (Index index = 0; index < std::ssize(columns); ++index) {
    Column& column = columns[index];
    column.name = mlp_schema_column_name(schema, index);
    for (Index category = 0; category < mlp_schema_categories(schema, index); ++category) {
      column.categories.emplace_back(mlp_schema_category_name(schema, index, category));
    }
    const double fill = mlp_schema_column_fill(schema, index);
    if (!std::isnan(fill)) column.fill = fill;
  }
  return columns;
}

client::Options options_for(const Network& network) {
  std::vector<Index> widths;
  std::vector<std::string_view> activations;
  for (const DenseLayer& layer : std::span(network.layers).first(network.layers.size() - 1)) {
    widths.push_back(layer.outputs);
    activations.push_back(layer.activation);
  }
  client::Settings settings{
      {"hidden", widths.empty() ? "none" : fmt::to_string(fmt::join(widths, ","))},
      {"activation", fmt::to_string(fmt::join(activations, ","))},
      {"output_activation", network.layers.back().activation},
      {"task", network.task},
      {"loss", network.loss}};
  std::erase_if(settings, [](const auto& setting) { return setting.second.empty(); });
  return client::options(settings);
}

client::Schema schema_for(const Network& network) {
  auto schema = make<client::Schema>(mlp_schema_create);
  for (Index index = 0; const Column& column : network.columns) {
    std::vector<const char*> categories;
    for (const std::string& name : column.categories) categories.push_back(name.c_str());
    check(mlp_schema_add_column(schema.get(), column.name.c_str(), categories.data(),
                                std::ssize(categories), 0));
    if (column.fill) check(mlp_schema_set_fill(schema.get(), index, *column.fill));
    ++index;
  }
  for (const auto& name : network.targets) check(mlp_schema_add_target(schema.get(), name.c_str()));
  for (const auto& name : network.classes) check(mlp_schema_add_class(schema.get(), name.c_str()));
  for (const auto& [key, text] : network.notes) {
    check(mlp_schema_set_note(schema.get(), key.c_str(), text.c_str()));
  }
  return schema;
}

}  // namespace

Network to_network(const mlp_model* model) {
  Network network;
  for (Index index = 0; index < mlp_model_layers(model); ++index) {
    DenseLayer& layer = network.layers.emplace_back();
    layer.inputs = mlp_model_layer_inputs(model, index);
    layer.outputs = mlp_model_layer_outputs(model, index);
    layer.weight.resize(layer.outputs * layer.inputs);
    layer.bias.resize(layer.outputs);
    layer.activation = mlp_model_layer_activation(model, index);
    check(mlp_model_get_layer(model, index, layer.weight.data(), layer.bias.data(), layer.outputs,
                              layer.inputs));
  }
  network.input_scaling = scaling_of(model, MLP_INPUTS, mlp_model_inputs(model));
  network.output_scaling = scaling_of(model, MLP_OUTPUTS, mlp_model_outputs(model));
  network.task = mlp_model_option(model, "task");
  network.loss = mlp_model_option(model, "loss");
  network.columns = columns_of(model);
  const mlp_schema* schema = mlp_model_schema(model);
  for (Index index = 0; index < mlp_schema_targets(schema); ++index) {
    network.targets.emplace_back(mlp_schema_target_name(schema, index));
  }
  for (Index index = 0; index < mlp_schema_classes(schema); ++index) {
    network.classes.emplace_back(mlp_schema_class_name(schema, index));
  }
  for (const char* key = ""; (key = mlp_schema_next_note(schema, key)) != nullptr;) {
    network.notes[key] = mlp_schema_note(schema, key);
  }
  return network;
}

client::Model to_model(const Network& network) {
  auto model = make<client::Model>(mlp_model_create, network.layers.front().inputs,
                                   network.layers.back().outputs, options_for(network).get());
  for (Index index = 0; const DenseLayer& layer : network.layers) {
    if (mlp_model_set_layer(model.get(), index, layer.weight.data(), layer.bias.data(),
                            layer.outputs, layer.inputs) != MLP_OK) {
      fail(MLP_ERROR_FORMAT, "layer {}: {}", index, mlp_last_error());
    }
    ++index;
  }
  // Set even where it changes nothing: otherwise further training would fit a scaling of its own.
  for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS}) {
    const Scaling& scaling = side == MLP_INPUTS ? network.input_scaling : network.output_scaling;
    check(mlp_model_set_scaling(model.get(), side, scaling.offset.data(), scaling.scale.data(),
                                std::ssize(scaling.scale)));
  }
  check(mlp_model_set_schema(model.get(), schema_for(network).get()));
  return model;
}

}  // namespace mlp::exchange
