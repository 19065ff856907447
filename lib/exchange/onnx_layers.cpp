#include "exchange/onnx_layers.hpp"

#include <algorithm>

#include "exchange/formula.hpp"
#include "exchange/onnx_constants.hpp"

namespace mlp::exchange {
namespace {

void add_product(const Graph& graph, const Node& node, Flow& flow, Chain& chain) {
  const Tensor* matrix = graph.find_constant(node, 1);
  if (matrix == nullptr || matrix->shape.size() != 2 || node.integer("transA", 0) != 0) {
    fail(MLP_ERROR_FORMAT, "a dense layer multiplies each row by a constant matrix");
  }
  flow.require_flat();
  const bool by_outputs = node.integer("transB", 0) != 0;
  const Index outputs = matrix->shape[by_outputs ? 0 : 1];
  if (const Index inputs = matrix->shape[by_outputs ? 1 : 0]; inputs != flow.width) {
    fail(MLP_ERROR_FORMAT, "it takes {} values but gets {}", inputs, flow.width);
  }
  Floats weight = matrix->as_floats();
  if (!by_outputs) weight = transposed(weight, flow.width, outputs);
  if (const auto alpha = static_cast<float>(node.real("alpha", 1)); alpha != 1) {
    for (float& value : weight) value *= alpha;
  }
  flow.shape.back() = flow.width = outputs;
  Floats bias;
  if (node.has_input(2)) {
    const double beta = node.real("beta", 1);
    for (const double value : flow.per_unit(graph.constant(node, 2))) {
      bias.push_back(static_cast<float>(beta * value));
    }
  }
  chain.dense(std::move(weight), outputs, std::move(bias));
}

void add_softmax(const Graph& graph, const Node& node, const Flow& flow, Chain& chain) {
  // Before operator set 13, it covers all axes from the given one on.
  const bool one_axis = graph.opset >= 13;
  const Index axis = axis_index(node.integer("axis", one_axis ? -1 : 1), std::ssize(flow.shape));
  if (size_of(std::span(flow.shape).subspan(axis)) != flow.width ||
      (one_axis && flow.shape[axis] != flow.width)) {
    fail(MLP_ERROR_FORMAT, "its axis {} does not run over the outputs of one row", axis);
  }
  chain.activate(node.op == "Softmax" ? "softmax" : "log_softmax");
}

// Max(x, 0) and Clip(x, 0, infinity).
bool is_relu(const Graph& graph, const Node& node) {
  constexpr double kHighest = std::numeric_limits<float>::max();
  if (node.op == "Max" && node.inputs.size() == 2) {
    return graph.constant(node, graph.find_constant(node, 0) != nullptr ? 0 : 1).number() == 0;
  }
  const auto bound = [&](std::size_t input, std::string_view attribute, double otherwise) {
    return node.has_input(input) ? graph.constant(node, input).number()
                                 : node.real(attribute, otherwise);
  };
  return node.op == "Clip" && bound(1, "min", 1) == 0 && bound(2, "max", kHighest) >= kHighest;
}

bool add_activation(const Graph& graph, const Node& node, const Flow& flow, Chain& chain) {
  static const std::map<std::string_view, std::string_view> kPlain{{"Relu", "relu"},
                                                                   {"Sigmoid", "sigmoid"},
                                                                   {"Tanh", "tanh"},
                                                                   {"Softplus", "softplus"},
                                                                   {"Exp", "exp"}};
  if (const auto plain = kPlain.find(node.op); plain != kPlain.end()) {
    chain.activate(plain->second);
  } else if (node.op == "LeakyRelu") {
    chain.activate("leaky_relu", node.real("alpha", 0.01));
  } else if (node.is({"Elu", "Celu"})) {
    chain.activate(node.op == "Elu" ? "elu" : "celu", node.real("alpha", 1));
  } else if (node.op == "Selu") {
    chain.activate("elu", node.real("alpha", kSeluAlpha));
    chain.multiply(node.real("gamma", kSeluGain));
  } else if (node.op == "Gelu") {
    const bool by_tanh = node.attribute("approximate").texts == std::vector<std::string>{"tanh"};
    chain.activate(by_tanh ? "gelu_tanh" : "gelu");
  } else if (node.op == "Swish" && node.real("alpha", 1) == 1) {
    chain.activate("silu");
  } else if (node.op == "PRelu") {
    chain.parametric_relu(flow.per_unit(graph.constant(node, 1)));
  } else if (node.is({"Softmax", "LogSoftmax"})) {
    add_softmax(graph, node, flow, chain);
  } else if (is_relu(graph, node)) {
    chain.activate("relu");
  } else {
    return false;
  }
  return true;
}

// Works out the formula of each value among some nodes.
class FormulaTracer {
 public:
  FormulaTracer(const Graph& graph, const std::string& start) : graph_(graph) {
    formulas_[start] = Formula::variable();
  }

  const Formula& follow(const Node& node) { return formulas_[node.output()] = evaluate(node); }

 private:
  [[nodiscard]] Formula operand(const Node& node, std::size_t input) const {
    const auto found = formulas_.find(node.input(input));
    return found != formulas_.end() ? found->second : Formula(number(node, input));
  }
  [[nodiscard]] double number(const Node& node, std::size_t input) const {
    return graph_.constant(node, input).number();
  }

  Formula evaluate(const Node& node) {
    if (node.op == "Add") return operand(node, 0) + operand(node, 1);
    if (node.op == "Sub") return operand(node, 0) + operand(node, 1) * -1;
    if (node.op == "Mul") return operand(node, 0) * operand(node, 1);
    if (node.op == "Div") return operand(node, 0) * (1 / number(node, 1));
    if (node.op == "Neg") return operand(node, 0) * -1;
    if (node.is({"Erf", "Tanh", "Sigmoid", "Softplus"})) return operand(node, 0).inside(node.op);
    if (node.op == "Pow" && number(node, 1) == 3) {
      return operand(node, 0) * operand(node, 0) * operand(node, 0);
    }
    if (node.op == "Identity" ||
        (node.op == "Cast" && is_real(static_cast<Element>(node.integer("to", 0))))) {
      return operand(node, 0);
    }
    // PyTorch writes softplus(u) as u where u is large. Above 17 the two are the same float32.
    if (node.op == "Greater" && number(node, 1) >= 17) {
      large_[node.output()] = operand(node, 0);
      return operand(node, 0).inside(node.op);
    }
    if (node.op == "Where" && large_.contains(node.input(0))) {
      const Formula& u = large_.at(node.input(0));
      const auto factor = operand(node, 1).ratio_to(u);
      const auto ratio = operand(node, 2).ratio_to(u.inside("Softplus") * factor.value_or(0));
      if (ratio && std::abs(*ratio - 1) < 1e-6) return operand(node, 2);
    }
    refuse_operator(node);
  }

  const Graph& graph_;
  std::unordered_map<std::string, Formula> formulas_;
  std::unordered_map<std::string, Formula> large_;
};

}  // namespace

void add_node(const Graph& graph, const Node& node, Flow& flow, Chain& chain) {
  if (node.is({"Gemm", "MatMul"})) {
    add_product(graph, node, flow, chain);
  } else if (const auto maps = unit_maps(graph, node, flow)) {
    chain.map(*maps);
  } else if (!add_activation(graph, node, flow, chain)) {
    refuse_operator(node);
  }
}

void add_branching(const Graph& graph, std::span<const Node* const> nodes, const std::string& start,
                   Chain& chain) {
  if (std::ranges::any_of(nodes, [](const Node* node) { return node->is({"Gemm", "MatMul"}); })) {
    fail(MLP_ERROR_FORMAT, "{} joins a skip connection or parallel branches, which libmlp lacks",
         nodes.back()->describe());
  }
  FormulaTracer tracer(graph, start);
  Formula formula;
  std::vector<std::string_view> ops;
  for (const Node* node : nodes) {
    in_context(node->describe(), [&] { formula = tracer.follow(*node); });
    ops.push_back(node->op);
  }
  const auto match = formula.as_activation();
  if (!match) {
    fail(MLP_ERROR_FORMAT, "the formula of {} that ends in {} is no activation of libmlp",
         fmt::join(ops, ", "), nodes.back()->describe());
  }
  chain.multiply(match->before);
  chain.activate(match->activation);
  chain.multiply(match->after);
}

}  // namespace mlp::exchange
