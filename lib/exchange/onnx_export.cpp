#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>

#include "exchange/description.hpp"
#include "exchange/formats.hpp"
#include "exchange/formula.hpp"
#include "exchange/onnx_graph.hpp"

namespace mlp::exchange {
namespace {

// Old enough for every runtime in use; it costs only GELU's own operator.
constexpr Index kOpset = 13;

// Rounding a value near the offset to float32 moves it by up to offset * 6e-8. Beyond this ratio of
// offset to scale, a trained network can magnify that to 1e-5 of its output's spread.
constexpr double kMaxOffsetRatio = 32;

bool needs_float64(const Scaling& scaling) {
  constexpr double kFloatRange = 1e30;
  for (std::size_t index = 0; index < scaling.scale.size(); ++index) {
    const double scale = std::abs(scaling.scale[index]);
    if (std::abs(scaling.offset[index]) > kMaxOffsetRatio * scale) return true;
    if (scale > kFloatRange || scale < 1 / kFloatRange) return true;
  }
  return false;
}

bool all_equal(const std::vector<double>& values, double wanted) {
  return std::ranges::count(values, wanted) == std::ssize(values);
}

// What stands in for NaN in each input; NaN where nothing does. Empty if nothing is filled.
std::vector<double> fills_of(const std::vector<Column>& columns) {
  if (std::ranges::none_of(columns, [](const Column& column) { return column.fill.has_value(); })) {
    return {};
  }
  std::vector<double> fills;
  for (const Column& column : columns) {
    for (Index input = 0; input < column.inputs(); ++input) {
      const double fill = column.fill.value_or(NAN);
      const bool one_hot = column.fill && !column.categories.empty();
      fills.push_back(one_hot ? static_cast<double>(fill == static_cast<double>(input)) : fill);
    }
  }
  return fills;
}

// Appends nodes to a graph. Each function returns the name of the value that it makes.
class Builder {
 public:
  explicit Builder(Graph& graph) : graph_(graph) {}

  std::string columns(std::string x, const Network& network, Element element) {
    scope_ = "input";
    if (const std::vector<double> fills = fills_of(network.columns); !fills.empty()) {
      x = node("Where", {node("IsNaN", {x}), list("fill", fills, element), x});
    }
    const auto& [offset, scale] = network.input_scaling;
    if (!all_equal(offset, 0)) x = node("Sub", {x, list("offset", offset, element)});
    if (element == Element::float32 && needs_float64(network.input_scaling)) {
      std::vector<double> rest = offset;  // what rounding the offset to float32 has lost
      for (double& value : rest) value -= static_cast<float>(value);
      x = node("Sub", {x, list("offset_rest", rest, element)});
    }
    if (!all_equal(scale, 1)) x = node("Div", {x, list("scale", scale, element)});
    return element == Element::float32 ? x : cast(x, Element::float32);
  }

  std::string layer(const std::string& x, Index index, DenseLayer dense) {
    scope_ = fmt::format("layer{}", index);
    const std::string weight = constant(
        "weight", {.shape = {dense.outputs, dense.inputs}, .floats = std::move(dense.weight)});
    const std::string bias =
        constant("bias", {.shape = {dense.outputs}, .floats = std::move(dense.bias)});
    return activation(node("Gemm", {x, weight, bias}, "transB", {.integers = {1}}),
                      dense.activation);
  }

  void output(std::string y, const Scaling& scaling, const Port& port) {
    scope_ = "output";
    if (port.element != Element::float32) y = cast(y, port.element);
    if (!all_equal(scaling.scale, 1))
      y = node("Mul", {y, list("scale", scaling.scale, port.element)});
    if (!all_equal(scaling.offset, 0))
      node("Add", {y, list("offset", scaling.offset, port.element)});
    graph_.nodes.back().outputs = {port.name};
  }

 private:
  std::string activation(const std::string& x, const std::string& text) {
    const std::size_t colon = text.find(':');
    const std::string name = text.substr(0, colon);
    if (name == "identity") return x;
    if (name == "silu") return node("Mul", {x, node("Sigmoid", {x})});
    if (name == "gelu")
      return gelu(x, node("Erf", {node("Div", {x, number(std::numbers::sqrt2)})}));
    if (name == "gelu_tanh") {
      const std::string cube = node("Pow", {x, number(3)});
      const std::string sum = node("Add", {x, node("Mul", {cube, number(kGeluCubic)})});
      return gelu(x, node("Tanh", {node("Mul", {sum, number(std::sqrt(2 / std::numbers::pi))})}));
    }
    static const std::map<std::string, std::string> kOperators{
        {"relu", "Relu"}, {"leaky_relu", "LeakyRelu"}, {"elu", "Elu"}, {"sigmoid", "Sigmoid"},
        {"tanh", "Tanh"}, {"softplus", "Softplus"},    {"exp", "Exp"}, {"softmax", "Softmax"}};
    // Without a parameter, ONNX's default is libmlp's.
    if (colon == std::string::npos) return node(kOperators.at(name), {x});
    float alpha = 0;
    std::from_chars(text.data() + colon + 1, text.data() + text.size(), alpha);
    return node(kOperators.at(name), {x}, "alpha", {.floats = {alpha}});
  }

  // In the order that runtimes recognise and fuse.
  std::string gelu(const std::string& x, const std::string& step) {
    const std::string doubled = node("Mul", {x, node("Add", {step, number(1)})});
    return node("Mul", {doubled, number(0.5)});
  }

  std::string cast(const std::string& x, Element to) {
    return node("Cast", {x}, "to", {.integers = {static_cast<Index>(to)}});
  }

  std::string node(const std::string& op, std::vector<std::string> inputs,
                   const std::string& attribute = "", Tensor value = {}) {
    std::string name = fmt::format("{}/{}{}", scope_, op, graph_.nodes.size());
    graph_.nodes.push_back({op, name, std::move(inputs), {name}});
    if (!attribute.empty()) graph_.nodes.back().attributes[attribute] = std::move(value);
    return name;
  }

  std::string constant(std::string_view label, Tensor value) {
    std::string name = fmt::format("{}/{}", scope_, label);
    graph_.constants[name] = std::move(value);
    return name;
  }

  std::string number(double value) {
    const auto narrow = static_cast<float>(value);
    return constant(fmt::to_string(narrow), {.floats = {narrow}});
  }

  std::string list(std::string_view label, const std::vector<double>& values, Element element) {
    Tensor tensor{.shape = {std::ssize(values)}, .doubles = values};
    if (element == Element::float64) return constant(label, std::move(tensor));
    tensor = {.shape = tensor.shape, .floats = tensor.as_floats()};
    if (std::ranges::any_of(tensor.floats, [](float value) { return std::isinf(value); }) ||
        (label == "scale" && std::ranges::count(tensor.floats, 0.0F) > 0)) {
      fail(MLP_ERROR_ARGUMENT, "the {}'s {} is outside the range of float32", scope_, label);
    }
    return constant(label, std::move(tensor));
  }

  Graph& graph_;
  std::string scope_;
};

std::string output_name(const Network& network) {
  if (network.task == "regression") return "output";
  return network.layers.back().activation == "identity" ? "logits" : "probabilities";
}

}  // namespace

OnnxFile write_onnx(Network network, Precision precision) {
  const auto port = [&](std::string name, const Scaling& scaling) {
    const bool wide = precision == Precision::automatic ? needs_float64(scaling)
                                                        : precision == Precision::float64;
    return Port{std::move(name),
                wide ? Element::float64 : Element::float32,
                {Port::kFree, std::ssize(scaling.scale)}};
  };
  const Port input = port("input", network.input_scaling);
  const Port output = port(output_name(network), network.output_scaling);
  Graph graph{.opset = kOpset, .inputs = {input}, .outputs = {output}};
  graph.description = describe(network);

  Builder builder(graph);
  std::string value = builder.columns(input.name, network, input.element);
  for (Index index = 0; DenseLayer & layer : network.layers) {
    value = builder.layer(value, index++, std::move(layer));
  }
  builder.output(value, network.output_scaling, output);
  return {serialise_graph(std::move(graph)), input.element == Element::float64,
          output.element == Element::float64, output.name};
}

}  // namespace mlp::exchange
