#include <cmath>

#include "io/checkpoint/checkpoint.hpp"
#include "io/hdf5/row_reader.hpp"
#include "io/limits.hpp"
#include "io/schema_layout.hpp"
#include "model/options.hpp"

namespace mlp::io {
namespace {

Activation read_activation(const Node& group) {
  const auto name = Values(group, "activation").single<std::string>();
  return at_place(group.path(), [&] { return Activation::parse(name); });
}

Graph read_chain(const Node& layers) {
  std::optional<Graph> graph;
  for (Index index = 0, depth = std::ssize(layers.child_names()); index < std::max<Index>(1, depth);
       ++index) {
    const Node layer = layers.at(to_text(index));
    const Values weight(layer.at("weight"));
    if (weight.shape().size() != 2) fail(MLP_ERROR_FORMAT, weight.place(), " is not a matrix");
    if (!graph) graph.emplace(weight.shape().back());
    weight.expect_shape({weight.shape().front(), graph->outputs()});
    weight.check_present();
    graph->append({MLP_NODE_DENSE, {index}, weight.shape().front(), read_activation(layer)});
  }
  return std::move(*graph);
}

Graph read_graph(const Node& nodes) {
  Graph graph(Values(nodes.at("0"), "width").single<Index>());
  Index listed = 0;
  for (Index index = 1, count = std::ssize(nodes.child_names()); index < count; ++index) {
    const Node group = nodes.at(to_text(index));
    const auto list = [&]<class T>(const char* name, std::vector<T>& to) {
      const Values values(group.at(name));
      // Many names may lead to one array in the file.
      listed += std::min<Index>(values.size(), MLP_MAX_WIDTH);
      check_declared_bytes(listed * Index{sizeof(T)}, nodes.file()->storage->size());
      to = values.numbers<T>();
    };
    mlp::Node node{parse_name<mlp_node_kind>(Values(group, "kind").single<std::string>())};
    node.width = Values(group, "width").single<Index>();
    list("sources", node.sources);
    if (node.has_activation()) node.activation = read_activation(group);
    if (node.kind == MLP_NODE_ADD) node.constant = Values(group, "factor").single<double>();
    if (node.kind == MLP_NODE_LAYER_NORM) node.constant = Values(group, "epsilon").single<double>();
    if (node.kind == MLP_NODE_SELECT) list("columns", node.columns);
    if (node.kind == MLP_NODE_AFFINE) {
      list("scale", node.scale);
      list("shift", node.shift);
    }
    graph.append(std::move(node));
  }
  return graph;
}

// Before any is allocated: many names may lead to one array in the file.
void check_room(const Node& node, const Graph& graph, Precision precision, Index copies) {
  const Index bytes = saturated_product({&copies, 1}, precision == Precision::float32 ? 4 : 8);
  const Index declared = graph.parameter_count();
  const Index held = graph.storage_size();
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

template <class T>
void check_finite(const Node& group, std::span<const T> values) {
  if (!all_finite(values)) fail(MLP_ERROR_FORMAT, group.path(), " has a NaN or an infinity");
}

template <class T>
std::vector<T> finite_vector_at(const Node& group, const std::string& name, Index size) {
  std::vector<T> values = numbers_at(group, name, {size}).numbers<T>();
  check_finite<T>(group, values);
  return values;
}

template <class T>
void read_weight(const Node& group, const Layer& layer, Parameters& parameters) {
  Values stored = numbers_at(group, "weight", {layer.outputs, layer.inputs});
  stored.check_present();
  const RowReader weight(std::move(stored), native_type<T>(), {0, layer.outputs});
  // Several blocks at a time, since one that a read cuts through is read twice.
  const Index step = std::min(layer.outputs, round_up(8 * weight.block_rows(), kPanelWidth));
  const Bytes buffer = allocate_bytes(step * layer.inputs * Index{sizeof(T)});
  auto* const rows = reinterpret_cast<T*>(buffer.get());
  for (Index first = 0; first < layer.outputs; first += step) {
    const Range range = Range{0, layer.outputs}.chunk(first, step);
    weight.read(range, rows);
    check_finite<T>(group, std::span(rows, range.size() * layer.inputs));
    for (Index output = range.begin; output < range.end; output += kPanelWidth)
      layer.panel(output).write<T>(rows + (output - first) * layer.inputs, nullptr, parameters);
  }
}

void read_layers(const Node& layers, const Graph& graph, Parameters& parameters) {
  with_precision(parameters.precision(), [&]<class T>(T) {
    for (Index index = 0; index < graph.size(); ++index) {
      if (!graph[index].has_parameters()) continue;
      const Layer& layer = graph[index].layer;
      const Node group = layers.at(group_name(graph, index));
      if (graph[index].kind == MLP_NODE_DENSE) {
        read_weight<T>(group, layer, parameters);
      } else {
        layer.write<T>(finite_vector_at<T>(group, "gain", layer.outputs).data(), nullptr,
                       parameters);
      }
      layer.write<T>(nullptr, finite_vector_at<T>(group, "bias", layer.outputs).data(), parameters);
    }
  });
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

Scaling read_scaling(const Node& group, mlp_side side, Index count) {
  std::vector<Transform> transforms;
  if (std::optional<Node> node = group.find(scaling_name(side, false) + "_transforms")) {
    const Values names(std::move(*node));
    names.expect_shape({count});
    for (const std::string& name : names.texts())
      transforms.push_back(at_place(names.place(), [&] { return Transform::parse(name); }));
  }
  const std::string name = scaling_name(side, !transforms.empty());
  auto offset = numbers_at(group, name + "_offset", {count}).numbers<double>();
  auto scale = numbers_at(group, name + "_scale", {count}).numbers<double>();
  return at_place(concat(group.path(), " of the ", scaling_name(side, false), "s"), [&] {
    return Scaling(std::move(offset), std::move(scale), std::move(transforms));
  });
}

void read_scalings(const Node& group, Network& network) {
  for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS}) {
    network.scaling_is_final[side] =
        Values(group, scaling_name(side, false) + "_final").single<std::int64_t>() != 0;
    network.scaling[side] =
        read_scaling(group, side, side == MLP_INPUTS ? network.inputs() : network.outputs());
  }
  if (network.task != Task::regression && !network.scaling[MLP_OUTPUTS].is_identity())
    fail(MLP_ERROR_FORMAT, group.path(), ": a classifier's outputs cannot be scaled");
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
  if (const std::optional<Values> trials = find_value(group, "trials")) {
    history.trials = trials->single<std::string>();
    history.held_out_loss = Values(group, "held_out_loss").single<double>();
  }
  return history;
}

TrainingState read_state(const Node& group, const Network& network) {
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
  check_room(group, network.graph, network.precision(), std::ssize(slots) + (latest ? 2 : 1));
  if (latest) read_layers(*latest, network.graph, state.latest = network.parameters.zeros());
  for (const std::string& name : slots)
    read_layers(optimizer->at(name), network.graph, state.slots[name] = network.parameters.zeros());

  const std::optional<Node> arrays = group.find("arrays");
  Index bytes = 0;
  for (const std::string& name : arrays ? arrays->child_names() : std::vector<std::string>()) {
    with_precision(network.precision(), [&]<class T>(T) {
      const std::vector<T> values =
          finite_vector_at<T>(*arrays, name, Values(arrays->at(name)).size());
      check_declared_bytes(bytes += std::ssize(values) * Index{sizeof(T)},
                           group.file()->storage->size());
      Parameters& own = state.arrays[name] = {network.precision(), std::ssize(values)};
      std::copy(values.begin(), values.end(), own.data<T>());
    });
  }
  return state;
}

Model read_model(const Node& root) {
  const Node layers = root.at("layers");
  const std::optional<Node> nodes = root.find("graph");
  Graph graph = nodes ? read_graph(*nodes) : read_chain(layers);
  graph.finish();
  Settings settings = read_settings(root.at("settings"));
  check_output(settings, graph);
  check_room(layers, graph, settings.precision, 1);
  Network network(std::move(graph), *settings.task, settings.precision);
  read_layers(layers, network.graph, network.parameters);
  read_scalings(root.at("scaling"), network);
  const Node range = root.at("input_range");
  network.input_minimum = read_bounds(range, "minimum", network.inputs());
  network.input_maximum = read_bounds(range, "maximum", network.inputs());
  network.set_schema(read_schema(root));
  Model model(std::move(network), std::move(settings));
  if (const auto history = root.find("history")) {
    model.training->history = read_history(*history);
    model.training->is_fresh = history->has_attribute("weights_are_initial");
  }
  if (const auto resume = root.find("resume"))
    model.training->state = read_state(*resume, model.network);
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
