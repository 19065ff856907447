#include <cmath>
#include <numbers>

#include "exchange/onnx/description.hpp"
#include "exchange/onnx/file.hpp"
#include "exchange/onnx/onnx.hpp"

namespace mlp::exchange {
namespace {

// Old enough for every runtime in use; it costs only the operators for GELU, Mish and layer norm.
constexpr Index kOpset = 13;

// What stands in for NaN in each input; NaN where nothing does. Empty if nothing is filled.
Doubles fills_of(const std::vector<Column>& columns) {
  if (std::ranges::none_of(columns, [](const Column& column) { return column.fill.has_value(); })) {
    return {};
  }
  Doubles fills;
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
class Writer {
 public:
  using Name = std::string;

  explicit Writer(OnnxGraph& graph) : graph_(graph), element_(graph.inputs[0].element) {}

  Name inputs(const Network& network) {
    scope_ = "input";
    const Side& side = network.inputs;
    Name x = graph_.inputs[0].name;
    if (const Doubles fills = fills_of(network.columns); !fills.empty()) {
      x = op("Where", {op("IsNaN", {x}), constant("fill", list(fills)), x});
    }
    x = unless(0, "Sub", x, "centre", side.each(&Transform::centre));
    x = transform(unless(1, "Div", x, "width", side.each(&Transform::width)), side, false);
    x = unless(0, "Sub", x, "offset", side.offset);
    if (element_ == Element::float32 && side.needs_float64()) {
      Doubles rest = side.offset;  // what rounding the offset to float32 has lost
      for (double& value : rest) value -= static_cast<float>(value);
      x = unless(0, "Sub", x, "offset_rest", rest);
    }
    return cast(unless(1, "Div", x, "scale", side.scale),
                network.float64 ? Element::float64 : Element::float32);
  }

  Name node(Index number, Node node, const Texts& from) {
    scope_ = fmt::format("node{}", number);
    const Name& x = from[0];
    switch (node.kind) {
      case MLP_NODE_DENSE: {
        const Texts operands{x, constant("weight", std::move(node.weight)),
                             constant("bias", list(node.bias))};
        return function(node.activation, op("Gemm", operands, {{"transB", integer(1)}}));
      }
      case MLP_NODE_ADD:
        return op("Add", {x, unless(1, "Mul", from[1], "factor", {node.constant})});
      case MLP_NODE_MULTIPLY: return op("Mul", from);
      case MLP_NODE_SELECT: return select(x, node.columns);
      case MLP_NODE_CONCATENATE: return op("Concat", from, {{"axis", integer(1)}});
      case MLP_NODE_MEAN: {
        const Name sum = op("Sum", from);
        return explain(with("Div", sum, static_cast<double>(from.size())), {"mean"}, from);
      }
      case MLP_NODE_AFFINE:
      case MLP_NODE_LAYER_NORM: {
        const bool normalises = node.kind == MLP_NODE_LAYER_NORM;
        const Name y = normalises ? function({"layer_norm", {node.constant}}, x) : x;
        return unless(0, "Add", unless(1, "Mul", y, "gain", node.gain), "bias", node.bias);
      }
      default: return function(node.activation, x);
    }
  }

  void outputs(Name y, const Side& side) {
    scope_ = "output";
    y = unless(1, "Mul", cast(y, graph_.outputs[0].element), "scale", side.scale);
    y = transform(unless(0, "Add", y, "offset", side.offset), side, true);
    y = unless(1, "Mul", y, "width", side.each(&Transform::width));
    y = unless(0, "Add", y, "centre", side.each(&Transform::centre));
    if (graph_.nodes.back().outputs[0] != y) op("Identity", {y});
    graph_.nodes.back().outputs = {graph_.outputs[0].name};
  }

 private:
  Name transform(const Name& x, const Side& side, bool inverse) {
    static const std::array<Texts, 2> kNames{
        Texts{"identity", "log", "asinh", "power"},
        Texts{"identity", "inverse_log", "sinh", "inverse_power"}};
    std::map<std::pair<mlp_transform, double>, Integers> groups;  // the columns of each kind
    for (Index column = 0; const Transform& it : side.transforms)
      groups[{it.kind, it.power}].push_back(column++);
    Texts parts;
    Integers places(side.size());
    for (Index place = 0; const auto& [kind, columns] : groups) {
      Function applied{kNames[inverse][kind.first]};
      if (kind.first == MLP_TRANSFORM_POWER) applied.parameters = {kind.second};
      parts.push_back(function(applied, groups.size() == 1 ? x : select(x, columns)));
      for (const Index column : columns) places[column] = place++;
    }
    return parts.size() == 1 ? parts[0]
                             : select(op("Concat", parts, {{"axis", integer(1)}}), places);
  }

  Name function(const Function& applied, const Name& x) {
    static const std::map<std::string, std::string> kOperators{{"relu", "Relu"},
                                                               {"sigmoid", "Sigmoid"},
                                                               {"tanh", "Tanh"},
                                                               {"log", "Log"},
                                                               {"softmax", "Softmax"}};
    // ONNX Runtime has these for float32 only, and their attributes are float32 too.
    static const std::map<std::string, std::string> kNarrowOperators{
        {"leaky_relu", "LeakyRelu"}, {"elu", "Elu"},     {"softplus", "Softplus"},
        {"softsign", "Softsign"},    {"asinh", "Asinh"}, {"sinh", "Sinh"}};
    const auto& [name, parameters] = applied;
    if (name == "identity") return x;
    if (kOperators.contains(name)) return op(kOperators.at(name), {x});
    if (!kNarrowOperators.contains(name) || element_ == Element::float64) {
      return explain(formula(applied, x), applied, {x});
    }
    if (parameters.empty()) return op(kNarrowOperators.at(name), {x});
    return op(kNarrowOperators.at(name), {x}, {{"alpha", scalar(parameters[0])}});
  }

  // Braces run their calls from left to right, so the nodes' order is the same on all compilers.
  Name formula(const Function& applied, const Name& x) {
    const std::string& name = applied.name;
    const double a = applied.parameters.empty() ? 0 : applied.parameters[0];
    const auto of = [&](const char* unary, const Name& value) { return op(unary, {value}); };
    const auto mean = [&](const Name& value) {
      return op("ReduceMean", {value}, {{"axes", list(Integers{1})}});
    };
    // In the order that runtimes recognise and fuse.
    const auto gelu = [&](const Name& step) {
      return with("Mul", op("Mul", {x, with("Add", step, 1)}), 0.5);
    };
    if (name == "exp" || name == "inverse_log") return of("Exp", x);
    if (name == "square") return op("Mul", {x, x});
    if (name == "sine") return of("Sin", unless(1, "Mul", x, "frequency", {a}));
    if (name == "clip") return op("Clip", {x, number(a), number(applied.parameters[1])});
    // ONNX Runtime would fuse the usual form into an operator that it lacks for float64.
    if (name == "silu" && element_ == Element::float64)
      return op("Div", {x, with("Add", of("Exp", of("Neg", x)), 1)});
    if (name == "silu") return op("Mul", {x, of("Sigmoid", x)});
    if (name == "mish") return op("Mul", {x, of("Tanh", function({"softplus"}, x))});
    if (name == "gelu") return gelu(erf(with("Div", x, std::numbers::sqrt2)));
    if (name == "gelu_tanh") {
      const Name sum = op("Add", {x, with("Mul", with("Pow", x, 3), kGeluCubic)});
      return gelu(of("Tanh", with("Mul", sum, std::sqrt(2 / std::numbers::pi))));
    }
    if (name == "leaky_relu") return op("Add", {of("Relu", x), with("Mul", with("Min", x, 0), a)});
    if (name == "elu") {
      return op("Add",
                {of("Relu", x), with("Mul", with("Sub", of("Exp", with("Min", x, 0)), 1), a)});
    }
    if (name == "softplus") {
      return op("Add",
                {of("Relu", x), of("Log", with("Add", of("Exp", of("Neg", of("Abs", x))), 1))});
    }
    if (name == "softsign") return op("Div", {x, with("Add", of("Abs", x), 1)});
    if (name == "sinh") {
      // Unlike a difference of exponentials, tanh(x) * cosh(x) keeps the digits of small values.
      const Name cosh = with("Mul", op("Add", {of("Exp", x), of("Exp", of("Neg", x))}), 0.5);
      return op("Mul", {of("Tanh", x), cosh});
    }
    if (name == "asinh") {
      const Name root = of("Sqrt", with("Add", op("Mul", {x, x}), 1));
      return op("Mul", {of("Sign", x), of("Log", op("Add", {of("Abs", x), root}))});
    }
    if (name == "power") {
      // The square root makes NaN of a negative value, whatever the power.
      return with("Div", with("Sub", with("Pow", of("Sqrt", x), 2 * a), 1), a);
    }
    if (name == "inverse_power") {
      const Name base = with("Add", with("Mul", x, a), 1);
      const double exponent = inverse_exponent(a);
      return with("Pow", a > 0 && exponent != std::floor(exponent) ? of("Relu", base) : base,
                  exponent);
    }
    if (name != "layer_norm") fail(MLP_ERROR_INTERNAL, "{} has no ONNX form", name);
    const Name centred = op("Sub", {x, mean(x)});
    return op("Div", {centred, of("Sqrt", with("Add", mean(with("Pow", centred, 2)), a))});
  }

  // ONNX Runtime has no Erf for float64. There it is the trapezoidal rule, exact to rounding, for
  // erf(z) = 2 / pi * the integral of exp(-t^2) sin(2zt) / t from 0 on. Past 6, erf rounds to 1.
  Name erf(Name z) {
    if (element_ == Element::float32) return op("Erf", {z});
    constexpr double kStep = std::numbers::pi / 12;
    Doubles frequencies;
    Doubles weights;
    for (int k = 1; k < 24; ++k) {
      frequencies.push_back(2 * k * kStep);
      weights.push_back(2 * std::numbers::inv_pi * std::exp(-k * k * kStep * kStep) / k);
    }
    z = op("Clip", {z, number(-6), number(6)});
    const Name column = op("Unsqueeze", {z, constant("axis", list(Integers{2}))});
    const Name waves = op("Sin", {op("Mul", {column, constant("frequencies", list(frequencies))})});
    return op("Add",
              {op("MatMul", {waves, constant("amplitudes", list(weights))}), with("Div", z, 6)});
  }

  // Says what the latest nodes spell out, so that an import gives back exactly that.
  Name explain(const Name& result, const Function& applied, const Texts& operands) {
    graph_.nodes.back().meaning = fmt::format("{} {}", applied.text(), fmt::join(operands, " "));
    return result;
  }

  Name cast(const Name& x, Element to) {
    if (std::exchange(element_, to) == to) return x;
    return op("Cast", {x}, {{"to", integer(static_cast<Index>(to))}});
  }

  Name select(const Name& x, const Integers& columns) {
    const Name indices = constant(fmt::format("columns{}", graph_.nodes.size()), list(columns));
    return op("Gather", {x, indices}, {{"axis", integer(1)}});
  }

  Name with(const std::string& binary, const Name& x, double value) {
    return op(binary, {x, number(value)});
  }

  // Leaves the operator out if all its `values` are `neutral`.
  Name unless(double neutral, const std::string& binary, const Name& x, std::string_view label,
              const Doubles& values) {
    return all_equal(values, neutral) ? x : op(binary, {x, constant(label, list(values))});
  }

  Name op(const std::string& type, Texts operands, Attributes attributes = {}) {
    Name name = fmt::format("{}/{}{}", scope_, type, graph_.nodes.size());
    graph_.nodes.push_back({type, name, std::move(operands), {name}, std::move(attributes)});
    return name;
  }

  Name number(double value) { return constant(fmt::to_string(value), scalar(value)); }

  // Real numbers are stored in the precision of the arithmetic around them.
  Name constant(std::string_view label, Tensor value) {
    if (value.holds<Doubles>() && element_ == Element::float32) {
      Floats narrow;
      for (const double wide : std::get<Doubles>(value.elements)) {
        const float rounded = narrow.emplace_back(static_cast<float>(wide));
        const bool vanishes = rounded == 0 && (label == "scale" || label == "width");
        if (vanishes || (std::isinf(rounded) && !value.shape.empty())) {
          fail(MLP_ERROR_ARGUMENT, "the {}'s {} is outside the range of float32", scope_, label);
        }
      }
      value.elements = std::move(narrow);
    }
    Name name = fmt::format("{}/{}", scope_, label);
    graph_.constants[name] = std::move(value);
    return name;
  }

  OnnxGraph& graph_;
  Element element_;  // of the latest value
  std::string scope_;
};

}  // namespace

std::string onnx_output_name(const Network& network) {
  if (network.task == "regression") return "output";
  return network.nodes.back().activation == Function{} ? "logits" : "probabilities";
}

Bytes write_onnx(Network network, bool float64_input, bool float64_output) {
  const auto port = [](std::string name, const Side& side, bool wide) {
    return Port{
        std::move(name), wide ? Element::float64 : Element::float32, {Port::kFree, side.size()}};
  };
  OnnxGraph graph{.opset = kOpset,
                  .inputs = {port("input", network.inputs, float64_input)},
                  .outputs = {port(onnx_output_name(network), network.outputs, float64_output)},
                  .description = describe(network)};
  Writer writer(graph);
  Texts values{writer.inputs(network)};
  for (Node& node : std::span(network.nodes).subspan(1)) {
    Texts sources;
    for (const Index source : node.sources) sources.push_back(values[source]);
    values.push_back(writer.node(std::ssize(values), std::move(node), sources));
  }
  writer.outputs(values.back(), network.outputs);
  return serialise_graph(std::move(graph));
}

}  // namespace mlp::exchange
