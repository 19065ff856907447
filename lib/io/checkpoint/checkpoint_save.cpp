#include "io/checkpoint/checkpoint.hpp"
#include "io/schema_layout.hpp"
#include "model/options.hpp"

namespace mlp::io {
namespace {

template <class T>
void write_node(const GroupWriter& group, const mlp::Node& node, const Parameters& parameters) {
  const Layer& layer = node.layer;
  const T* const values = parameters.data<T>();
  group.write("bias", values + layer.bias_offset, {layer.outputs});
  if (node.kind == MLP_NODE_LAYER_NORM)
    return group.write("gain", values + layer.weight_offset, {layer.outputs});
  // A panel at a time, so that no second copy of a large layer is needed.
  ArrayWriter weight = group.array("weight", native_type<T>(), {layer.outputs, layer.inputs});
  const Bytes rows =
      allocate_bytes(std::min(kPanelWidth, layer.outputs) * layer.inputs * Index{sizeof(T)});
  for (Index first = 0; first < layer.outputs; first += kPanelWidth) {
    const Layer panel = layer.panel(first);
    panel.read<T>(parameters, reinterpret_cast<T*>(rows.get()), nullptr);
    weight.append(rows.get(), panel.outputs);
  }
}

void check_finite(const Parameters& values, const std::string& name) {
  if (!values.all_finite())
    fail(MLP_ERROR_DATA, "the model is not saved, because its ", name,
         " have a NaN or an infinity");
}

enum class WithActivations { no, yes };

void write_layers(const GroupWriter& parent, const std::string& name, const Graph& graph,
                  const Parameters& parameters, WithActivations activations = WithActivations::no) {
  if (parameters.empty()) return;
  if (parameters.size() != graph.storage_size())
    fail(MLP_ERROR_INTERNAL, "'", name, "' does not have a value for each weight");
  check_finite(parameters, name);
  const GroupWriter layers = parent.group(name);
  for (Index index = 0; index < graph.size(); ++index) {
    if (!graph[index].has_parameters()) continue;
    const GroupWriter group = layers.group(group_name(graph, index));
    if (activations == WithActivations::yes)
      group.set("activation", graph[index].activation.name());
    with_precision(parameters.precision(),
                   [&]<class T>(T) { write_node<T>(group, graph[index], parameters); });
  }
}

void write_graph(const GroupWriter& nodes, const Graph& graph) {
  for (Index index = 0; index < graph.size(); ++index) {
    const mlp::Node& node = graph[index];
    const GroupWriter group = nodes.group(to_text(index));
    group.set("kind", name_of(node.kind));
    group.set("width", node.width);
    group.write("sources", node.sources);
    if (node.has_parameters()) group.set("parameters", "/layers/" + group_name(graph, index));
    if (node.has_activation()) group.set("activation", node.activation.name());
    if (node.kind == MLP_NODE_ADD) group.set("factor", node.constant);
    if (node.kind == MLP_NODE_LAYER_NORM) group.set("epsilon", node.constant);
    group.write("scale", node.scale);
    group.write("shift", node.shift);
    group.write("columns", node.columns);
  }
}

void write_scaling(const GroupWriter& group, const Network& network) {
  for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS}) {
    const Scaling& scaling = network.scaling[side];
    group.set(scaling_name(side, false) + "_final",
              std::int64_t{network.scaling_is_final[side] ? 1 : 0});
    group.write(scaling_name(side, scaling.has_transforms()) + "_offset", scaling.offset());
    group.write(scaling_name(side, scaling.has_transforms()) + "_scale", scaling.scale());
    if (!scaling.has_transforms()) continue;
    std::vector<std::string> names;
    for (const Transform& transform : scaling.transforms()) names.push_back(transform.name());
    group.write_texts(scaling_name(side, false) + "_transforms",
                      std::vector<std::string_view>(names.begin(), names.end()));
  }
}

void write_input_range(const GroupWriter& group, const Network& network) {
  group.write("minimum", network.input_minimum);
  group.write("maximum", network.input_maximum);
}

void write_settings(const GroupWriter& group, const Settings& settings) {
  for (const Option& option : option_table()) {
    std::visit([&](const auto& value) { group.set(option.name, value); }, option.get(settings));
  }
  const std::vector<std::string_view> chosen(settings.chosen_automatically.begin(),
                                             settings.chosen_automatically.end());
  if (!chosen.empty()) group.set("chosen_automatically", joined(chosen));
}

void write_history(const GroupWriter& group, const Training& training) {
  const History& history = training.history;
  if (training.is_fresh) group.set("weights_are_initial", std::int64_t{1});
  if (!history.trials.empty()) {
    group.set("trials", history.trials);
    group.set("held_out_loss", history.held_out_loss);
  }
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
  return state.latest.empty() && state.slots.empty() && state.arrays.empty() &&
         numbers(state) == numbers({});
}

void write_state(const GroupWriter& group, const Graph& graph, const TrainingState& state) {
  TrainingState::for_each_number(state,
                                 [&](const char* name, auto number) { group.set(name, number); });
  write_layers(group, "layers", graph, state.latest);
  if (!state.slots.empty()) {
    const GroupWriter optimizer = group.group("optimizer");
    for (const auto& [name, slot] : state.slots) write_layers(optimizer, name, graph, slot);
  }
  if (state.arrays.empty()) return;
  const GroupWriter arrays = group.group("arrays");
  for (const auto& named : state.arrays) {
    check_finite(named.second, named.first);
    named.second.visit([&](auto values) { arrays.write(named.first, values); });
  }
}

Contents contents_of(const Model& model) {
  return [&network = model.network, &training = *model.training](const GroupWriter& root) {
    const Graph& graph = network.graph;
    // Only a chain's layers name their activations, so that a reader of chains fails on a graph.
    write_layers(root, "layers", graph, network.parameters,
                 graph.is_chain() ? WithActivations::yes : WithActivations::no);
    if (!graph.is_chain()) write_graph(root.group("graph"), graph);
    write_scaling(root.group("scaling"), network);
    write_input_range(root.group("input_range"), network);
    write_settings(root.group("settings"), training.settings);
    write_schema(root, network.schema);
    write_history(root.group("history"), training);
    if (!is_blank(training.state)) write_state(root.group("resume"), graph, training.state);
  };
}

}  // namespace

std::string group_name(const Graph& graph, Index node) {
  if (graph[node].kind == MLP_NODE_LAYER_NORM) return concat("norm_", node);
  return to_text(std::lower_bound(graph.layers().begin(), graph.layers().end(), node) -
                 graph.layers().begin());
}

void save_model(const Model& model, const std::string& path, int flags) {
  write_file(path, MLP_KIND_MODEL, flags, contents_of(model));
}

void save_model(const Model& model, WritableStorage& storage) {
  write_file(storage, MLP_KIND_MODEL, contents_of(model));
}

}  // namespace mlp::io
