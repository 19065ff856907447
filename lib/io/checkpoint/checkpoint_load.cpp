#include <cmath>

#include "io/checkpoint/checkpoint.hpp"
#include "io/hdf5/row_reader.hpp"
#include "io/limits.hpp"
#include "io/schema_layout.hpp"
#include "model/options.hpp"

namespace mlp::io {
namespace {

Topology read_topology(const Node& layers) {
  const Index depth = std::ssize(layers.child_names());
  std::vector<Index> widths;
  std::vector<Activation> activations;
  // Topology refuses one layer past the limit, so there is no need to look further.
  for (Index index = 0; index < std::min<Index>(depth, MLP_MAX_LAYERS + 1); ++index) {
    const Node layer = layers.at(to_text(index));
    const Values weight(layer.at("weight"));
    if (weight.shape().size() != 2) fail(MLP_ERROR_FORMAT, weight.place(), " is not a matrix");
    if (widths.empty()) widths.push_back(weight.shape().back());
    weight.expect_shape({weight.shape().front(), widths.back()});
    weight.check_present();
    widths.push_back(weight.shape().front());
    const auto name = Values(layer, "activation").single<std::string>();
    activations.push_back(at_place(layer.path(), [&] { return Activation::parse(name); }));
  }
  return {widths, activations};
}

// Before any is allocated: many names may lead to one array in the file.
void check_room(const Node& node, const Topology& topology, Index copies) {
  const Index bytes = saturated_product({&copies, 1}, sizeof(float));
  const Index declared = topology.parameter_count();
  const Index held = topology.storage_size();
  at_place(node.path(), [&] {
    check_declared_bytes(saturated_product({&declared, 1}, bytes), node.file()->storage->size());
    check_fits_memory(saturated_product({&held, 1}, bytes));
  });
}

Values numbers_at(const Node& group, const std::string& name, const Shape& shape) {
  Values values(group.at(name));
  values.expect_shape(shape);
  values.check_numeric();
  return values;
}

void check_finite(const Node& layer, std::span<const float> values) {
  if (!all_finite(values)) fail(MLP_ERROR_FORMAT, layer.path(), " has a NaN or an infinity");
}

void read_layer(const Node& group, const Layer& layer, Parameters& parameters) {
  Values stored = numbers_at(group, "weight", {layer.outputs, layer.inputs});
  stored.check_present();
  const RowReader weight(std::move(stored), native_type<float>(), {0, layer.outputs});
  // Several blocks at a time, since one that a read cuts through is read twice.
  const Index step = std::min(layer.outputs, round_up(8 * weight.block_rows(), kPanelWidth));
  const Bytes buffer = allocate_bytes(step * layer.inputs * Index{sizeof(float)});
  auto* const rows = reinterpret_cast<float*>(buffer.get());
  for (Index first = 0; first < layer.outputs; first += step) {
    const Range range = Range{0, layer.outputs}.chunk(first, step);
    weight.read(range, rows);
    check_finite(group, std::span(rows, range.size() * layer.inputs));
    for (Index output = range.begin; output < range.end; output += kPanelWidth) {
      panel_of(layer, output).write(rows + (output - first) * layer.inputs, nullptr, parameters);
    }
  }
  const auto bias = numbers_at(group, "bias", {layer.outputs}).numbers<float>();
  check_finite(group, bias);
  layer.write(nullptr, bias.data(), parameters);
}

void read_layers(const Node& layers, const Topology& topology, Parameters& parameters) {
  parameters.resize(topology.storage_size());
  for (Index index = 0; const Layer& layer : topology.layers()) {
    read_layer(layers.at(to_text(index++)), layer, parameters);
  }
}

Settings read_settings(const Node& group) {
  Settings settings = default_settings();
  for (const Option& option : option_table()) {
    const std::optional<Values> value = find_value(group, option.name);
    if (!value) continue;
    const std::string text = value->is_text() ? value->single<std::string>()
                             : value->type_class() == H5T_FLOAT
                                 ? to_text(value->single<double>())
                                 : to_text(value->single<std::int64_t>());
    at_place(group.path(), [&] { option.set(settings, text); });
  }
  if (const std::optional<Values> chosen = find_value(group, "chosen_automatically")) {
    for (const std::string& name : list_items(chosen->single<std::string>()))
      settings.chosen_automatically.insert(name);
  }
  return settings;
}

Scaling read_scaling(const Node& group, const std::string& side, Index count) {
  auto offset = numbers_at(group, side + "_offset", {count}).numbers<double>();
  auto scale = numbers_at(group, side + "_scale", {count}).numbers<double>();
  return at_place(concat(group.path(), " of the ", side, "s"),
                  [&] { return Scaling(std::move(offset), std::move(scale)); });
}

void read_scalings(const Node& group, Model& model) {
  model.scaling_is_final = {Values(group, "input_final").single<std::int64_t>() != 0,
                            Values(group, "output_final").single<std::int64_t>() != 0};
  model.input_scaling = read_scaling(group, "input", model.topology.inputs());
  model.output_scaling = read_scaling(group, "output", model.topology.outputs());
  if (model.task() != Task::regression && !model.output_scaling.is_identity()) {
    fail(MLP_ERROR_FORMAT, group.path(), ": a classifier's outputs cannot be scaled");
  }
}

std::vector<double> read_bounds(const Node& group, const std::string& name, Index inputs) {
  const Values values = numbers_at(group, name, {inputs});
  std::vector<double> bounds = values.numbers<double>();
  if (std::any_of(bounds.begin(), bounds.end(), [](double bound) { return std::isnan(bound); })) {
    fail(MLP_ERROR_FORMAT, values.place(), " has a NaN");
  }
  return bounds;
}

Index read_count(const Node& group, const std::string& name, Index most) {
  const Values value(group, name);
  const auto count = value.single<Index>();
  if (count < 0 || count > most) {
    fail(MLP_ERROR_FORMAT, value.place(), " is ", count, ", not from 0 to ", most);
  }
  return count;
}

History read_history(const Node& group) {
  History history;
  std::optional<Node> loss = group.find("loss");
  const Index epochs = loss ? Values(std::move(*loss)).size() : 0;
  History::for_each_series(history, [&](const char* name, std::vector<double>& series) {
    if (epochs > 0 || group.find(name))
      series = numbers_at(group, name, {epochs}).numbers<double>();
  });
  history.best_epoch = read_count(group, "best_epoch", epochs);
  const auto reason = Values(group, "stop_reason").single<std::string>();
  history.stop_reason = at_place(group.path(), [&] { return parse_name<StopReason>(reason); });
  return history;
}

TrainingState read_state(const Node& group, const Topology& topology) {
  TrainingState state;
  TrainingState::for_each_number(state, [&]<class Number>(const char* name, Number& number) {
    if (!group.has_attribute(name)) return;
    if constexpr (std::is_integral_v<Number>) {
      number = read_count(group, name, Index{1} << 53U);  // leaves room to count on
    } else {
      number = Values(group, name).single<double>();
    }
  });
  const std::optional<Node> optimizer = group.find("optimizer");
  const auto slots = optimizer ? optimizer->child_names() : std::vector<std::string>();
  const std::optional<Node> latest = group.find("layers");
  check_room(group, topology, std::ssize(slots) + (latest ? 2 : 1));
  if (latest) read_layers(*latest, topology, state.latest);
  for (const std::string& name : slots)
    read_layers(optimizer->at(name), topology, state.slots[name]);
  return state;
}

Model read_model(const Node& root) {
  const Node layers = root.at("layers");
  const Topology topology = read_topology(layers);
  check_room(layers, topology, 1);
  Model model(topology, read_settings(root.at("settings")));
  read_layers(layers, topology, model.parameters);
  read_scalings(root.at("scaling"), model);
  const Node range = root.at("input_range");
  model.input_minimum = read_bounds(range, "minimum", topology.inputs());
  model.input_maximum = read_bounds(range, "maximum", topology.inputs());
  model.set_schema(read_schema(root));
  if (const auto history = root.find("history")) model.history = read_history(*history);
  if (const auto resume = root.find("resume")) model.state = read_state(*resume, topology);
  return model;
}

}  // namespace

Model load_model(std::shared_ptr<const Storage> storage) {
  std::optional<Model> model;
  read_file(std::move(storage), MLP_KIND_MODEL,
            [&](const Node& root) { model = read_model(root); });
  return std::move(*model);
}

Model load_model(const std::string& path) {
  return at_place(path, [&] { return load_model(FileStorage::open(path)); });
}

}  // namespace mlp::io
