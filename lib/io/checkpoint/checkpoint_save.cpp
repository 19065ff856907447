#include "io/checkpoint/checkpoint.hpp"
#include "io/schema_layout.hpp"
#include "model/options.hpp"

namespace mlp::io {
namespace {

void write_layer(const GroupWriter& group, const Layer& layer, const Parameters& parameters) {
  // A panel at a time, so that no second copy of a large layer is needed.
  ArrayWriter weight = group.array("weight", native_type<float>(), {layer.outputs, layer.inputs});
  const Bytes rows =
      allocate_bytes(std::min(kPanelWidth, layer.outputs) * layer.inputs * Index{sizeof(float)});
  for (Index first = 0; first < layer.outputs; first += kPanelWidth) {
    const Layer panel = panel_of(layer, first);
    panel.read(parameters, reinterpret_cast<float*>(rows.get()), nullptr);
    weight.append(rows.get(), panel.outputs);
  }
  group.write("bias", &parameters[layer.bias_offset], {layer.outputs});
}

enum class WithActivations { no, yes };

void write_layers(const GroupWriter& parent, const std::string& name, const Topology& topology,
                  const Parameters& parameters, WithActivations activations = WithActivations::no) {
  if (parameters.empty()) return;
  if (std::ssize(parameters) != topology.storage_size()) {
    fail(MLP_ERROR_INTERNAL, "'", name, "' does not have a value for each weight");
  }
  if (!all_finite(parameters)) {
    fail(MLP_ERROR_DATA, "the model is not saved, because its ", name,
         " have a NaN or an infinity");
  }
  const GroupWriter layers = parent.group(name);
  for (Index index = 0; const Layer& layer : topology.layers()) {
    const GroupWriter group = layers.group(to_text(index++));
    if (activations == WithActivations::yes) group.set("activation", layer.activation.name());
    write_layer(group, layer, parameters);
  }
}

void write_scaling(const GroupWriter& group, const Model& model) {
  group.set("input_final", std::int64_t{model.scaling_is_final[MLP_INPUTS] ? 1 : 0});
  group.set("output_final", std::int64_t{model.scaling_is_final[MLP_OUTPUTS] ? 1 : 0});
  group.write("input_offset", model.input_scaling.offset());
  group.write("input_scale", model.input_scaling.scale());
  group.write("output_offset", model.output_scaling.offset());
  group.write("output_scale", model.output_scaling.scale());
}

void write_input_range(const GroupWriter& group, const Model& model) {
  group.write("minimum", model.input_minimum);
  group.write("maximum", model.input_maximum);
}

void write_settings(const GroupWriter& group, const Settings& settings) {
  for (const Option& option : option_table()) {
    std::visit([&](const auto& value) { group.set(option.name, value); }, option.get(settings));
  }
  const std::vector<std::string_view> chosen(settings.chosen_automatically.begin(),
                                             settings.chosen_automatically.end());
  if (!chosen.empty()) group.set("chosen_automatically", joined(chosen));
}

void write_history(const GroupWriter& group, const History& history) {
  group.set("best_epoch", history.best_epoch);
  group.set("stop_reason", name_of(history.stop_reason));
  History::for_each_series(
      history, [&](const char* name, const auto& series) { group.write(name, series); });
}

bool is_blank(const TrainingState& state) {
  const auto numbers = [](const TrainingState& of) {
    std::vector<double> list;
    TrainingState::for_each_number(of, [&](const char* /*name*/, auto number) {
      list.push_back(static_cast<double>(number));
    });
    return list;
  };
  return state.latest.empty() && state.slots.empty() && numbers(state) == numbers({});
}

void write_state(const GroupWriter& group, const Topology& topology, const TrainingState& state) {
  TrainingState::for_each_number(state,
                                 [&](const char* name, auto number) { group.set(name, number); });
  write_layers(group, "layers", topology, state.latest);
  if (state.slots.empty()) return;
  const GroupWriter optimizer = group.group("optimizer");
  for (const auto& [name, slot] : state.slots) write_layers(optimizer, name, topology, slot);
}

Contents contents_of(const Model& model) {
  return [&model](const GroupWriter& root) {
    write_layers(root, "layers", model.topology, model.parameters, WithActivations::yes);
    write_scaling(root.group("scaling"), model);
    write_input_range(root.group("input_range"), model);
    write_settings(root.group("settings"), model.settings);
    write_schema(root, model.schema);
    write_history(root.group("history"), model.history);
    if (!is_blank(model.state)) write_state(root.group("resume"), model.topology, model.state);
  };
}

}  // namespace

Layer panel_of(const Layer& layer, Index first_output) {
  return {layer.inputs, std::min(kPanelWidth, layer.outputs - first_output), layer.activation,
          layer.weight_offset + first_output * layer.inputs, layer.bias_offset + first_output};
}

void save_model(const Model& model, const std::string& path, int flags) {
  write_file(path, MLP_KIND_MODEL, flags, contents_of(model));
}

void save_model(const Model& model, WritableStorage& storage) {
  write_file(storage, MLP_KIND_MODEL, contents_of(model));
}

}  // namespace mlp::io
