#include "exchange/onnx_outputs.hpp"

#include <algorithm>
#include <set>

namespace mlp::exchange {
namespace {

// The node before `limit` that makes `value`, or null.
const Node* producer(const Graph& graph, const std::string& value, const Node* limit) {
  for (const Node* node = limit; node != graph.nodes.data();) {
    if ((--node)->output() == value) return node;
  }
  return nullptr;
}

// Whether `node` joins 1 - p and p, as scikit-learn does for two classes.
bool adds_complement(const Graph& graph, const Node& node) {
  if (node.op != "Concat" || node.inputs.size() != 2) return false;
  const Node* complement = producer(graph, node.input(0), &node);
  const Node* probability = producer(graph, node.input(1), &node);
  if (complement == nullptr || complement->op != "Sub" || complement->input(1) != node.input(1)) {
    return false;
  }
  const Tensor* one = graph.find_constant(*complement, 0);
  return one != nullptr && one->numbers() == std::vector{1.0} && probability != nullptr &&
         probability->op == "Sigmoid";
}

struct Source {
  std::string value;
  bool is_label = false;
};

// Walks from an output back to the scores, noting what it passes in `head`.
Source trace_back(const Graph& graph, const std::string& output, Head& head) {
  Source source{output};
  const Node* on_labels = nullptr;  // a node that makes sense only on labels
  const Node* node = graph.nodes.data() + graph.nodes.size();
  while ((node = producer(graph, source.value, node)) != nullptr) {
    std::size_t input = 0;
    if (node->op == "ZipMap") {
      head.classes = node->attribute("classlabels_strings").as_texts();
      if (head.classes.empty()) head.classes = node->attribute("classlabels_int64s").as_texts();
    } else if (node->is({"ArrayFeatureExtractor", "Gather"}) && !source.is_label &&
               graph.find_constant(*node, 0) != nullptr) {
      head.classes = graph.constant(*node, 0).as_texts();
      on_labels = node;
      input = 1;
    } else if (node->op == "ArgMax" && std::abs(node->real("axis", 0)) == 1) {
      head.task = "classification";
      source.is_label = true;
      on_labels = nullptr;
    } else if (node->op == "Binarizer" && node->real("threshold", 0) == 0.5 &&
               graph.outputs.size() > 1) {
      head.task = "multilabel";
      source.is_label = true;
      on_labels = nullptr;
    } else if (adds_complement(graph, *node)) {
      head.task = "classification";
      input = 1;
    } else if (node->op == "Cast") {
      if (!is_real(static_cast<Element>(node->integer("to", 0)))) on_labels = node;
    } else if (node->op != "Identity" && !node->reshapes()) {
      break;
    }
    source.value = node->input(input);
  }
  // Without a label to work on, such a node belongs to the network, which will refuse it.
  return on_labels == nullptr ? source : Source{on_labels->output()};
}

}  // namespace

Head find_head(const Graph& graph) {
  constexpr std::size_t kMaxOutputs = 8;
  Head head;
  std::set<std::string> scores;
  std::set<std::string> labelled;
  if (graph.outputs.size() <= kMaxOutputs) {
    for (const Port& output : graph.outputs) {
      const Source source = trace_back(graph, output.name, head);
      (source.is_label ? labelled : scores).insert(source.value);
    }
  }
  if (scores.size() == 1) {
    // The likeliest class is the same before and after a softmax.
    const Node* last = producer(graph, *scores.begin(), graph.nodes.data() + graph.nodes.size());
    if (last != nullptr && last->is({"Softmax", "LogSoftmax"})) labelled.erase(last->input(0));
  }
  scores.merge(labelled);
  if (scores.size() != 1) {
    fail(MLP_ERROR_FORMAT, "the model has {} separate outputs; libmlp imports networks with one",
         graph.outputs.size());
  }
  head.scores = *scores.begin();
  return head;
}

}  // namespace mlp::exchange
