#include "exchange/network.hpp"

#include <charconv>
#include <cmath>

namespace mlp::exchange {
namespace {

using Graph = client::Owner<mlp_graph, mlp_graph_free>;

Node node_of(const mlp_model* model, Index number, bool float64) {
  const mlp_graph* graph = mlp_model_graph(model);
  Node node{static_cast<mlp_node_kind>(mlp_graph_node_kind(graph, number)),
            mlp_graph_node_width(graph, number), Integers(mlp_graph_node_sources(graph, number)),
            Function::parse(mlp_graph_node_activation(graph, number))};
  for (Index index = 0; Index & source : node.sources) {
    source = mlp_graph_node_source(graph, number, index++);
  }
  const Index width = node.width;
  if (node.kind == MLP_NODE_DENSE) {
    const Index layer = mlp_graph_node_layer(graph, number);
    const Index inputs = mlp_model_layer_inputs(model, layer);
    const auto read = [&](auto weight, auto get) {
      check(get(model, layer, weight.data(), nullptr, width, inputs));
      node.weight = {{width, inputs}, std::move(weight)};
    };
    float64 ? read(Doubles(width * inputs), mlp_model_get_layer_f64)
            : read(Floats(width * inputs), mlp_model_get_layer);
    node.bias.resize(width);
    check(mlp_model_get_layer_f64(model, layer, nullptr, node.bias.data(), width, inputs));
  } else if (node.kind == MLP_NODE_AFFINE || node.kind == MLP_NODE_LAYER_NORM) {
    node.gain = node.bias = Doubles(width);
    check(node.kind == MLP_NODE_AFFINE
              ? mlp_graph_get_affine(graph, number, node.gain.data(), node.bias.data(), width)
              : mlp_model_get_norm(model, number, node.gain.data(), node.bias.data(), width));
  } else if (node.kind == MLP_NODE_SELECT) {
    node.columns.resize(width);
    check(mlp_graph_get_columns(graph, number, node.columns.data(), width));
  }
  if (node.kind == MLP_NODE_ADD || node.kind == MLP_NODE_LAYER_NORM) {
    check(mlp_graph_get_constant(graph, number, &node.constant));
  }
  return node;
}

Side side_of(const mlp_model* model, mlp_side which, Index count) {
  Side side(count);
  check(mlp_model_get_scaling(model, which, side.offset.data(), side.scale.data(), count));
  for (Index column = 0; Transform & it : side.transforms) {
    check(mlp_model_get_transform(model, which, column++, &it.kind, &it.power, &it.centre,
                                  &it.width));
    if (it.kind == MLP_TRANSFORM_NONE) it = {};
    if (it.kind != MLP_TRANSFORM_POWER) it.power = 0;
  }
  return side;
}

// Returns the new node's number in `graph`.
Index add_node(mlp_graph* graph, const Node& node, const Integers& from) {
  const std::string activation = node.activation.text();
  Index made = 0;
  check([&] {
    switch (node.kind) {
      case MLP_NODE_DENSE:
        return mlp_graph_dense(graph, from[0], node.width, activation.c_str(), &made);
      case MLP_NODE_ACTIVATION:
        return mlp_graph_activation(graph, from[0], activation.c_str(), &made);
      case MLP_NODE_ADD: return mlp_graph_add(graph, from[0], from[1], node.constant, &made);
      case MLP_NODE_MULTIPLY: return mlp_graph_multiply(graph, from[0], from[1], &made);
      case MLP_NODE_AFFINE:
        return mlp_graph_affine(graph, from[0], node.gain.data(), node.bias.data(), node.width,
                                &made);
      case MLP_NODE_SELECT:
        return mlp_graph_select(graph, from[0], node.columns.data(), node.width, &made);
      case MLP_NODE_CONCATENATE:
        return mlp_graph_concatenate(graph, from.data(), std::ssize(from), &made);
      case MLP_NODE_LAYER_NORM: return mlp_graph_layer_norm(graph, from[0], node.constant, &made);
      case MLP_NODE_MEAN: made = from[0]; break;
      case MLP_NODE_INPUT: break;
    }
    return MLP_OK;
  }());
  return made;
}

void set_parameters(mlp_model* model, Index number, const Node& node) {
  if (node.kind == MLP_NODE_LAYER_NORM) {
    check(mlp_model_set_norm(model, number, node.gain.data(), node.bias.data(), node.width));
  }
  if (node.kind != MLP_NODE_DENSE) return;
  const Index layer = mlp_graph_node_layer(mlp_model_graph(model), number);
  const Index inputs = node.weight.shape[1];
  const auto* floats = std::get_if<Floats>(&node.weight.elements);
  const auto* doubles = std::get_if<Doubles>(&node.weight.elements);
  in_context(fmt::format("layer {}", layer), [&] {
    if (floats) check(mlp_model_set_layer(model, layer, floats->data(), {}, node.width, inputs));
    check(mlp_model_set_layer_f64(model, layer, doubles ? doubles->data() : nullptr,
                                  node.bias.data(), node.width, inputs));
  });
}

// Set even where it changes nothing: otherwise further training would fit a scaling of its own.
void set_side(mlp_model* model, mlp_side which, const Side& side) {
  for (Index column = 0; column < side.size(); ++column) {
    const Transform& it = side.transforms[column];
    if (it.kind == MLP_TRANSFORM_NONE) continue;
    check(mlp_model_set_transform(model, which, column, it.kind, it.power, it.centre, it.width));
  }
  check(mlp_model_set_scaling(model, which, side.offset.data(), side.scale.data(), side.size()));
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

// The network with any mean node replaced by its source number `member`.
client::Model member_model(const Network& network, std::size_t member) {
  const auto sources = [&](Index index) {
    const Node& node = network.nodes[index];
    return node.kind == MLP_NODE_MEAN ? Integers{node.sources.at(member)} : node.sources;
  };
  std::map<Index, Index> numbers{{network.last(), 0}};  // in the graph, of the nodes that it needs
  for (Index index = network.last(); index > 0; --index) {
    if (!numbers.contains(index)) continue;
    for (const Index source : sources(index)) numbers[source] = 0;
  }
  const auto graph = make<Graph>(mlp_graph_create, network.inputs.size());
  for (auto& [index, number] : numbers) {
    Integers from = sources(index);
    for (Index& source : from) source = numbers.at(source);
    number = add_node(graph.get(), network.nodes[index], from);
  }
  client::Settings settings{{"task", network.task}};
  if (network.float64) settings["precision"] = "float64";
  if (!network.loss.empty()) settings["loss"] = network.loss;
  if (network.loss == "huber") settings["huber_delta"] = fmt::to_string(network.huber_delta);
  auto model = make<client::Model>(mlp_model_create_from_graph, graph.get(),
                                   client::options(settings).get());
  for (const auto& [index, number] : numbers) {
    set_parameters(model.get(), number, network.nodes[index]);
  }
  set_side(model.get(), MLP_INPUTS, network.inputs);
  set_side(model.get(), MLP_OUTPUTS, network.outputs);
  check(mlp_model_set_schema(model.get(), schema_for(network).get()));
  return model;
}

}  // namespace

Function Function::parse(std::string_view text) {
  static const std::map<std::string, Doubles> kUsual{
      {"leaky_relu", {0.01}}, {"elu", {1}},     {"sine", {1}},         {"clip", {NAN, NAN}},
      {"pow", {NAN}},         {"power", {NAN}}, {"layer_norm", {NAN}}, {"inverse_power", {NAN}}};
  Function function{std::string(text.substr(0, text.find(':')))};
  if (kUsual.contains(function.name)) function.parameters = kUsual.at(function.name);
  const char* const end = text.data() + text.size();
  const char* colon = text.data() + function.name.size();
  for (double& value : function.parameters) {
    if (colon != end) colon = std::from_chars(colon + 1, end, value).ptr;
  }
  return function;
}

std::string Function::text() const {
  return parameters.empty() ? name : fmt::format("{}:{}", name, fmt::join(parameters, ":"));
}

double inverse_exponent(double power) {
  const double whole = std::round(1 / power);
  return std::abs(1 / power - whole) < 1e-12 ? whole : 1 / power;
}

Doubles Side::each(double Transform::*member) const {
  Doubles values;
  for (const Transform& transform : transforms) values.push_back(transform.*member);
  return values;
}

bool Side::needs_float64() const {
  // Rounding a value near the offset to float32 moves it by up to offset * 6e-8. Beyond this ratio
  // of offset to scale, a trained network can magnify that to 1e-5 of its output's spread.
  constexpr double kMaxOffsetRatio = 32;
  constexpr double kFloatRange = 1e30;
  for (Index index = 0; index < size(); ++index) {
    const double spread = std::abs(scale[index]);
    if (std::abs(offset[index]) > kMaxOffsetRatio * spread) return true;
    if (spread > kFloatRange || spread < 1 / kFloatRange) return true;
  }
  return has_transforms();
}

Index Network::append(Node node) {
  if (nodes.size() == MLP_MAX_NODES) {
    fail(MLP_ERROR_LIMIT, "the nodes are past the limit of {}", Index{MLP_MAX_NODES});
  }
  nodes.push_back(std::move(node));
  return last();
}

Index Network::map(Index source, std::span<const Affine> maps, bool in_place) {
  if (all_equal(maps, {})) return source;
  const Index width = std::ssize(maps);
  if (!in_place || nodes[source].bias.empty() || nodes[source].activation != Function{}) {
    source =
        append({MLP_NODE_AFFINE, width, {source}, {}, {}, Doubles(width, 1), Doubles(width, 0)});
  }
  Node& node = nodes[source];
  for (Index unit = 0; unit < width; ++unit) {
    const double gain = maps[unit].gain;
    node.bias[unit] = maps[unit](node.bias[unit]);
    if (node.kind != MLP_NODE_DENSE) {
      node.gain[unit] *= gain;
    } else if (gain != 1) {
      const Index count = node.weight.shape[1];
      node.visit_weights([&](auto& weights) {
        for (auto& weight : std::span(weights).subspan(unit * count, count)) {
          weight = static_cast<std::decay_t<decltype(weight)>>(weight * gain);
        }
      });
    }
  }
  return source;
}

Index Network::activate(Index source, const Function& activation, bool in_place) {
  Node& node = nodes[source];
  if (!in_place || node.kind != MLP_NODE_DENSE || node.activation != Function{}) {
    return append({MLP_NODE_ACTIVATION, node.width, {source}, activation});
  }
  node.activation = activation;
  return source;
}

Network to_network(const mlp_model* model) {
  Network network{.inputs = side_of(model, MLP_INPUTS, mlp_model_inputs(model)),
                  .outputs = side_of(model, MLP_OUTPUTS, mlp_model_outputs(model))};
  network.float64 = mlp_model_option(model, "precision") == std::string_view("float64");
  for (Index number = 0; number < mlp_graph_nodes(mlp_model_graph(model)); ++number) {
    network.nodes.push_back(node_of(model, number, network.float64));
  }
  network.task = mlp_model_option(model, "task");
  network.loss = mlp_model_option(model, "loss");
  const std::string_view delta = mlp_model_option(model, "huber_delta");
  std::from_chars(delta.begin(), delta.end(), network.huber_delta);
  read_names(mlp_model_schema(model), network);
  return network;
}

void read_names(const mlp_schema* schema, Network& network) {
  network.columns.resize(mlp_schema_columns(schema));
  for (Index index = 0; Column & column : network.columns) {
    column.name = mlp_schema_column_name(schema, index);
    for (Index category = 0; category < mlp_schema_categories(schema, index); ++category) {
      column.categories.emplace_back(mlp_schema_category_name(schema, index, category));
    }
    const double fill = mlp_schema_column_fill(schema, index++);
    if (!std::isnan(fill)) column.fill = fill;
  }
  for (Index index = 0; index < mlp_schema_targets(schema); ++index) {
    network.targets.emplace_back(mlp_schema_target_name(schema, index));
  }
  for (Index index = 0; index < mlp_schema_classes(schema); ++index) {
    network.classes.emplace_back(mlp_schema_class_name(schema, index));
  }
  for (const char* key = ""; (key = mlp_schema_next_note(schema, key)) != nullptr;) {
    network.notes[key] = mlp_schema_note(schema, key);
  }
}

client::Model to_model(const Network& network) {
  const auto mean = std::ranges::find(network.nodes, MLP_NODE_MEAN, &Node::kind);
  if (mean == network.nodes.end()) return member_model(network, 0);
  std::vector<client::Model> owners;
  std::vector<const mlp_model*> members;
  while (members.size() < mean->sources.size()) {
    members.push_back(owners.emplace_back(member_model(network, members.size())).get());
  }
  return make<client::Model>(mlp_model_create_ensemble, members.data(), std::ssize(members));
}

}  // namespace mlp::exchange
