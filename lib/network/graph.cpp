#include "network/graph.hpp"

#include <atomic>
#include <cmath>

mlp::Names names_of(mlp_node_kind /*tag*/) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"input", "dense", "activation", "add", "multiply", "affine",
                                       "select", "concatenate", "layer_norm", "mean"});
  return kNames;
}

namespace mlp {
namespace {

void check_limit(Index count, Index limit, const char* what) {
  if (count > limit) fail(MLP_ERROR_LIMIT, count, " ", what, " are past the limit of ", limit);
}

void check_width(Index width) {
  if (width < 1) fail(MLP_ERROR_ARGUMENT, "a width must be at least 1, not ", width);
  if (width > MLP_MAX_WIDTH)
    fail(MLP_ERROR_LIMIT, "a width of ", width, " is past the limit of ", Index{MLP_MAX_WIDTH});
}

void check_source_count(const Node& node) {
  const Index count = std::ssize(node.sources);
  const bool takes_two = node.kind == MLP_NODE_ADD || node.kind == MLP_NODE_MULTIPLY;
  const bool takes_any = node.kind == MLP_NODE_CONCATENATE || node.kind == MLP_NODE_MEAN;
  if (node.kind == MLP_NODE_INPUT) fail(MLP_ERROR_ARGUMENT, "only node 0 is the inputs");
  if (takes_any ? count < 1 : count != (takes_two ? 2 : 1))
    fail(MLP_ERROR_ARGUMENT, "it cannot take ", count, " sources");
  check_limit(count, MLP_MAX_NODES, "sources");
}

}  // namespace

Graph::Graph(Index inputs) : nodes_{{MLP_NODE_INPUT, {}, inputs}}, widest_(inputs) {
  check_width(inputs);
}

// Throws unless the node fits its sources.
Index Graph::width_of(const Node& node) const {
  check_source_count(node);
  Index total = 0;
  for (const Index source : node.sources) {
    if (source < 0) fail(MLP_ERROR_ARGUMENT, "there is no node ", source);
    if (source >= size()) {
      fail(MLP_ERROR_ARGUMENT, "it takes node ", source,
           ", which does not come before it: a graph has no cycles");
    }
    if (nodes_[source].activation.kind == ActivationKind::softmax)
      fail(MLP_ERROR_ARGUMENT, "softmax is for the output layer only, not for node ", source);
    total += nodes_[source].width;
  }
  const Index first = nodes_[node.sources[0]].width;
  if (node.kind == MLP_NODE_CONCATENATE) return total;
  for (const Index source : node.sources) {
    if (nodes_[source].width == first) continue;
    fail(MLP_ERROR_ARGUMENT, "node ", node.sources[0], " is ", first, " wide, but node ", source,
         " is ", nodes_[source].width, " wide");
  }
  for (const Index column : node.columns) {
    if (column < 0 || column >= first)
      fail(MLP_ERROR_ARGUMENT, "node ", node.sources[0], " has no column ", column, ": it is ",
           first, " wide");
  }
  if (node.kind == MLP_NODE_AFFINE &&
      (std::ssize(node.scale) != first || std::ssize(node.shift) != first)) {
    fail(MLP_ERROR_ARGUMENT, "it has ", node.scale.size(), " constants, but node ", node.sources[0],
         " is ", first, " wide");
  }
  if (!std::isfinite(node.constant) || !all_finite(node.scale) || !all_finite(node.shift))
    fail(MLP_ERROR_ARGUMENT, "a constant is NaN or infinite");
  if (node.kind == MLP_NODE_LAYER_NORM && node.constant < 0)
    fail(MLP_ERROR_ARGUMENT, "epsilon must be 0 or more, not ", node.constant);
  if (node.kind == MLP_NODE_SELECT) return std::ssize(node.columns);
  return node.kind == MLP_NODE_DENSE ? node.width : first;
}

Index Graph::append(Node node) {
  const bool is_dense = node.kind == MLP_NODE_DENSE;
  Index parameters = parameter_count_;
  try {
    check_limit(size() + 1, MLP_MAX_NODES, "nodes");
    if (is_dense) check_limit(std::ssize(layers_) + 1, MLP_MAX_LAYERS, "layers");
    node.width = width_of(node);
    check_width(node.width);
    node.layer = {is_dense ? nodes_[node.sources[0]].width : 1, node.width};
    if (node.has_parameters()) parameters += node.layer.parameter_count();
    check_limit(parameters, MLP_MAX_PARAMETERS, "parameters");
  } catch (const Error& error) {
    fail(error.status(), "node ", size(), " (", name_of(node.kind), "): ", error.what());
  }
  parameter_count_ = parameters;
  widest_ = std::max(widest_, node.width);
  kinds_ |= 1U << node.kind;
  if (is_dense) layers_.push_back(size());
  nodes_.push_back(std::move(node));
  return last();
}

Index Graph::append(const Graph& other, Index inputs) {
  const Index shift = last();
  for (Node node : std::span(other.nodes_).subspan(1)) {
    for (Index& source : node.sources) source = source == 0 ? inputs : source + shift;
    append(std::move(node));
  }
  return last();
}

void Graph::place_parameters() {
  storage_size_ = constant_storage_size_ = 0;
  const auto take = [](Index& used, Index count) { return (used += count) - count; };
  for (const Index index : layers_) {
    Layer& layer = nodes_[index].layer;
    layer.weight_offset = take(storage_size_, layer.inputs * padded(layer.outputs));
  }
  weight_storage_size_ = storage_size_;
  for (Node& node : nodes_) {
    if (!node.has_parameters() && node.kind != MLP_NODE_AFFINE) continue;
    Index& used = node.has_parameters() ? storage_size_ : constant_storage_size_;
    if (node.kind != MLP_NODE_DENSE) node.layer.weight_offset = take(used, padded(node.width));
    node.layer.bias_offset = take(used, padded(node.width));
  }
}

// A node's value is needed from the node to its last use. Its adjoint is needed over the same span
// in reverse, so the slots serve both. The inputs, which may be far wider, have slot 0 to
// themselves.
void Graph::assign_slots() {
  std::vector<Index> last_use(size(), 0);
  for (Index index = 0; index < size(); ++index) {
    for (const Index source : nodes_[index].sources) last_use[source] = index;
  }
  for (Index index = 0; index < last(); ++index) {
    if (last_use[index] > 0) continue;
    fail(MLP_ERROR_ARGUMENT, "node ", index, " (", name_of(nodes_[index].kind),
         ") does not lead to the outputs, which are the last node's");
  }
  for (const Index member : members_) last_use[member] = size();  // for their spread
  slot_widths_ = {inputs()};
  std::vector<Index> taken_until{size()};
  for (Index index = 1; index < size(); ++index) {
    Node& node = nodes_[index];
    node.slot = std::find_if(taken_until.begin(), taken_until.end(),
                             [&](Index end) { return end < index; }) -
                taken_until.begin();
    node.source_slot = nodes_[node.sources[0]].slot;
    taken_until.resize(std::max<Index>(std::ssize(taken_until), node.slot + 1));
    slot_widths_.resize(taken_until.size());
    taken_until[node.slot] = last_use[index];
    slot_widths_[node.slot] = std::max(slot_widths_[node.slot], node.width);
  }
}

void Graph::finish() {
  if (layers_.empty()) fail(MLP_ERROR_ARGUMENT, "a network needs at least one dense layer");
  const Node& output = nodes_.back();
  const Node& mean = output.kind == MLP_NODE_ACTIVATION ? nodes_[output.sources[0]] : output;
  members_ = mean.kind == MLP_NODE_MEAN ? mean.sources : std::vector{last()};
  assign_slots();
  place_parameters();

  std::vector<bool> feeds_layer(size());
  for (Index index = last(); index > 0; --index) {
    Node& node = nodes_[index];
    node.is_hidden = feeds_layer[index] && (is_chain() || node.activation != Activation{});
    for (const Index source : node.sources)
      feeds_layer[source] =
          feeds_layer[source] || feeds_layer[index] || node.kind == MLP_NODE_DENSE;
  }
  for (Node& node : nodes_) {
    node.is_trained = node.has_parameters();
    for (const Index source : node.sources) node.is_trained |= nodes_[source].is_trained;
  }
  for (const Index member : members_) {
    if (!nodes_[member].is_trained || std::count(members_.begin(), members_.end(), member) > 1)
      fail(MLP_ERROR_ARGUMENT, "node ", member, " cannot be a member of the ensemble");
  }
  static std::atomic<Index> graphs{0};
  identity_ = ++graphs;
}

}  // namespace mlp
