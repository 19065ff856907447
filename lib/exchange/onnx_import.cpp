#include <algorithm>
#include <unordered_set>

#include "exchange/description.hpp"
#include "exchange/formats.hpp"
#include "exchange/onnx_columns.hpp"
#include "exchange/onnx_constants.hpp"
#include "exchange/onnx_layers.hpp"
#include "exchange/onnx_outputs.hpp"

namespace mlp::exchange {
namespace {

// Follows the nodes in order. In a plain network, all that is still needed passes through one value
// after each layer; between two such values lies one node, or a formula, or something we refuse.
class Walk {
 public:
  Walk(Graph& graph, const std::string& scores) : graph_(graph), columns_(graph) {
    keep_ancestors(scores);
    for (const Port& input : graph.inputs) note_value(input.name);
    bool past_product = false;
    for (const Node* node : nodes_) {
      if (!reads_rows(*node)) continue;
      note_value(node->output());
      for (const std::string& input : node->inputs) {
        if (const auto uses = uses_.find(input); uses != uses_.end()) ++uses->second;
      }
      past_product |= node->is({"Gemm", "MatMul"});
      if (!past_product && ColumnTracer::arranges_columns(*node)) columns_end_ = node;
    }
    if (!uses_.contains(scores)) fail(MLP_ERROR_FORMAT, "the output does not depend on the input");
    ++uses_[scores];
    for (const Port& input : graph.inputs) {
      if (uses_[input.name] > 0) live_.insert(input.name);
    }
  }

  Network run() {
    if (columns_end_ == nullptr) start_chain();
    for (const Node* node : nodes_) {
      if (!reads_rows(*node)) {
        in_context(node->describe(), [&] { fold(*node); });
        continue;
      }
      if (!chain_) in_context(node->describe(), [&] { columns_.follow(*node); });
      advance_past(*node);
      if (chain_) extend_chain(*node);
      if (node == columns_end_) start_chain();
    }
    Network network = std::move(*chain_).finish();
    columns_.connect(first_value_, network);
    return network;
  }

 private:
  void keep_ancestors(const std::string& scores) {
    std::unordered_set<std::string> needed{scores};
    for (Index index = std::ssize(graph_.nodes) - 1; index >= 0; --index) {
      const Node& node = graph_.nodes[index];
      if (std::ranges::none_of(node.outputs, [&](auto& name) { return needed.contains(name); })) {
        continue;
      }
      needed.insert(node.inputs.begin(), node.inputs.end());
      needed.erase("");
      nodes_.push_back(&node);
    }
    std::ranges::reverse(nodes_);
  }

  void note_value(const std::string& name) {
    if (graph_.constants.contains(name) || !uses_.emplace(name, 0).second) {
      fail(MLP_ERROR_FORMAT, "two values are named '{}'", name);
    }
  }

  [[nodiscard]] bool reads_rows(const Node& node) const {
    return node.op != "Shape" &&
           std::ranges::any_of(node.inputs, [&](auto& name) { return uses_.contains(name); });
  }

  void fold(const Node& node) {
    if (node.op != "Shape" || !uses_.contains(node.input(0))) {
      Tensor value = fold_constant(graph_, node);
      folded_values_ += size_of(value.shape);
      if (folded_values_ > kMaxFoldedValues) {
        fail(MLP_ERROR_LIMIT, "computed weights are past the limit of {}", kMaxFoldedValues);
      }
      graph_.constants[node.output()] = std::move(value);
      return;
    }
    const auto known = shapes_.find(node.input(0));
    const Shape& shape =
        known != shapes_.end() ? known->second : columns_.flow(node.input(0)).shape;
    graph_.constants[node.output()] = shape_value(node, shape);
  }

  void advance_past(const Node& node) {
    for (const std::string& input : node.inputs) {
      const auto uses = uses_.find(input);
      if (uses != uses_.end() && --uses->second == 0) live_.erase(input);
    }
    live_.insert(node.output());
  }

  void start_chain() {
    if (live_.size() != 1) {
      fail(MLP_ERROR_FORMAT,
           "the inputs reach the layers in {} separate branches, or through a skip connection, "
           "which libmlp lacks",
           live_.size());
    }
    first_value_ = end_value_ = *live_.begin();
    flow_ = columns_.flow(first_value_);
    chain_.emplace(flow_.width);
    chain_->map(columns_.maps(first_value_));
  }

  void extend_chain(const Node& node) {
    branching_.push_back(&node);
    shapes_[node.output()] = flow_.shape;  // true within a formula, and nothing else is accepted
    if (live_.size() > 1) return;
    if (branching_.size() == 1) {
      in_context(node.describe(), [&] { add_node(graph_, node, flow_, *chain_); });
    } else {
      add_branching(graph_, branching_, end_value_, *chain_);
    }
    branching_.clear();
    end_value_ = node.output();
    shapes_[end_value_] = flow_.shape;
  }

  static constexpr Index kMaxFoldedValues = Index{1} << 28;

  Graph& graph_;
  ColumnTracer columns_;
  std::vector<const Node*> nodes_;               // those that the scores depend on
  const Node* columns_end_ = nullptr;            // the last node for `columns_` to follow
  std::unordered_map<std::string, Index> uses_;  // still to come, of each value that holds rows
  std::unordered_set<std::string> live_;         // values that are made, and still to be used
  std::unordered_map<std::string, Shape> shapes_;
  Index folded_values_ = 0;

  std::optional<Chain> chain_;
  std::string first_value_;
  std::string end_value_;
  Flow flow_;                           // of `end_value_`
  std::vector<const Node*> branching_;  // the nodes since then
};

}  // namespace

Network read_onnx(const std::filesystem::path& path) {
  Graph graph = read_graph(path);
  const Head head = find_head(graph);
  Network network = Walk(graph, head.scores).run();
  network.task = head.task;
  network.classes = head.classes;
  if (!graph.description.empty()) apply_description(graph.description, network);
  network.data_files = graph.data_files;
  return network;
}

}  // namespace mlp::exchange
