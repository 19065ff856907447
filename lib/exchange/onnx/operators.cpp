// The operators that compute.
#include <cmath>
#include <numbers>

#include "exchange/onnx/tracer.hpp"

namespace mlp::exchange {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The result has the type of the operator's last operand, or of its first if it is a power.
Tensor fold(const std::string& op, const Refs& operands) {
  std::vector<Doubles> in;
  for (const Ref operand : operands) in.push_back(operand->numbers());
  Doubles out(in[0].size());
  const Rule rule = rule_of(op);
  for (std::size_t at = 0; at < out.size(); ++at) {
    out[at] = rule(in[0][at], in[1 % in.size()][at], in.back()[at]);
  }
  const Tensor& like = op == "Pow" ? *operands[0] : *operands.back();
  if (like.holds<Floats>()) return {like.shape, Floats(out.begin(), out.end())};
  if (!like.holds<Integers>()) return {like.shape, out};
  if (!std::ranges::all_of(out, [](double value) { return std::abs(value) < 0x1p53; })) {
    fail(MLP_ERROR_FORMAT, "its integer result is out of range");
  }
  return {like.shape, Integers(out.begin(), out.end())};
}

Tensor cast(const Tensor& tensor, Element to) {
  if (tensor.holds<Floats>() && to == Element::float32) return tensor;
  if (tensor.holds<Integers>() && (to == Element::int64 || to == Element::int32)) return tensor;
  if (!is_real(to)) fail(MLP_ERROR_FORMAT, "libmlp cannot round values to another type");
  const Doubles values = tensor.numbers();
  if (to == Element::float64) return {tensor.shape, values};
  return {tensor.shape, Floats(values.begin(), values.end())};
}

// The number that all elements of a constant have, if there is one.
std::optional<double> common_number(Ref x) {
  if (x->holds<Units>()) return {};
  const Doubles values = x->numbers();
  return !values.empty() && all_equal(values, values[0]) ? std::optional(values[0]) : std::nullopt;
}

}  // namespace

Ref Tracer::apply(const Function& function, const Refs& operands, const std::string& refusal) {
  has_transforms_ |= function.name == "log" || function.name == "asinh";
  Step step{.function = function, .place = place_, .refusal = refusal};
  const Refs equal = broadcast(operands);
  for (const Ref operand : equal) step.operands.push_back(operand->units());
  return like(equal[0], draft_.add(std::move(step)));
}

Ref Tracer::map(Ref x, const Tensor& centre, const Tensor& gain, const Tensor& shift) {
  const Refs all = broadcast({x, constant(centre), constant(gain), constant(shift)});
  const std::array numbers{all[1]->numbers(), all[2]->numbers(), all[3]->numbers()};
  Units units = all[0]->units();
  // A shift straight after a product is its bias.
  const Step* dense = draft_.step_of(units, "dense");
  const bool is_bias = dense != nullptr && dense->bias.empty() && all_equal(numbers[1], 1);
  Step biased = is_bias ? *dense : Step{};
  biased.unbiased = units[0].node;
  for (std::size_t at = 0; at < units.size(); ++at) {
    units[at].map = units[at].map.then({numbers[0][at], numbers[1][at], numbers[2][at]});
    biased.bias.push_back(units[at].map(0));
  }
  return like(all[0], is_bias ? draft_.add(std::move(biased)) : units);
}

Ref Tracer::batch_norm(Ref x, const std::array<Tensor, 4>& constants, double epsilon) {
  const auto& [gamma, beta, mean, variance] = constants;
  const Ref spread = run("Sqrt", {run("Add", {constant(variance), number(epsilon)})});
  return map(x, mean, *run("Div", {constant(gamma), spread}), beta);
}

// Max or Min.
Ref Tracer::bound(Ref x, Ref limit, bool from_below) {
  if (!x->holds<Units>()) std::swap(x, limit);
  const std::optional<double> value = common_number(limit);
  if (!value) {
    const Ref excess = run("Relu", {run("Sub", {x, limit})});
    return from_below ? run("Add", {excess, limit}) : run("Sub", {x, excess});
  }
  x = broadcast({x, limit})[0];
  if (*value * (from_below ? -1 : 1) >= std::numeric_limits<float>::max()) return x;
  // Two bounds in a row make one clip.
  Doubles bounds{-kInfinity, kInfinity};
  for (const char* name : {"relu", "clip"}) {
    const Step* earlier = draft_.step_of(x->units(), name);
    if (earlier == nullptr) continue;
    const Doubles& had = earlier->function.parameters;
    const Doubles both = had.empty() ? Doubles{0, kInfinity} : had;
    if (!(*value > both[0] && *value < both[1])) break;
    bounds = both;
    x = like(x, earlier->operands[0]);
    break;
  }
  bounds[from_below ? 0 : 1] = *value;
  return apply(bounds == Doubles{0, kInfinity} ? Function{"relu"} : Function{"clip", bounds}, {x});
}

Ref Tracer::arithmetic(const std::string& op, Ref left, Ref right) {
  const Tensor zero = scalar(0);
  const Tensor one = scalar(1);
  if (op == "Max" || op == "Min") return bound(left, right, op == "Max");
  if (op == "Pow") {
    if (!left->holds<Units>()) {
      const Ref logarithm = run("Log", {constant(cast(*left, Element::float64))});
      return apply({"inverse_log"}, {map(right, zero, *logarithm, zero)});
    }
    const std::optional<double> exponent = common_number(right);
    if (exponent.value_or(0) == 0) fail(MLP_ERROR_FORMAT, "a power needs one constant exponent");
    return exponent == 1 ? left : apply({"pow", {*exponent}}, {broadcast({left, right})[0]});
  }
  if (left->holds<Integers>() || right->holds<Integers>()) {
    fail(MLP_ERROR_FORMAT, "libmlp has no integer arithmetic");
  }
  if (!right->holds<Units>()) {
    if (op == "Add") return map(left, *run("Neg", {right}), one, zero);
    if (op == "Sub") return map(left, *right, one, zero);
    if (op == "Mul") return map(left, zero, *right, zero);
    return map(left, zero, *run("Reciprocal", {constant(cast(*right, Element::float64))}), zero);
  }
  if (op == "Div") return arithmetic("Mul", left, apply({"pow", {-1}}, {right}));
  if (!left->holds<Units>()) {
    return op == "Sub" ? map(right, *left, scalar(-1), zero) : arithmetic(op, right, left);
  }
  if (op == "Mul")
    return left == right ? apply({"square"}, {left}) : apply({"multiply"}, {left, right});
  return apply({"add"}, {left, op == "Sub" ? map(right, zero, scalar(-1), zero) : right});
}

Ref Tracer::activation(const Call& call) {
  static const std::map<std::string_view, std::string_view> kPlain{
      {"Relu", "relu"},         {"Sigmoid", "sigmoid"}, {"Tanh", "tanh"},
      {"Softplus", "softplus"}, {"Mish", "mish"},       {"Softsign", "softsign"},
      {"Sin", "sine"},          {"Log", "log"},         {"Asinh", "asinh"},
      {"Sinh", "sinh"},         {"Sqrt", "pow:0.5"},    {"Reciprocal", "pow:-1"},
      {"Abs", "leaky_relu:-1"}};
  const Ref x = call.input(0);
  const auto times = [&](Ref value, double factor) { return run("Mul", {value, number(factor)}); };
  const auto plus = [&](Ref value, double term) { return run("Add", {value, number(term)}); };
  if (kPlain.contains(call.op)) return apply(Function::parse(kPlain.at(call.op)), {x});
  if (call.op == "Neg") return times(x, -1);
  if (call.op == "Cos") return run("Sin", {plus(x, std::numbers::pi / 2)});
  if (call.op == "Exp") {
    // Straight on a layer, it is that layer's activation, unless the model works in logarithms.
    const bool activates = draft_.step_of(x->units(), "dense") != nullptr && !has_transforms_;
    return apply({activates ? "exp" : "inverse_log"}, {x});
  }
  if (call.op == "LeakyRelu") return apply({"leaky_relu", {call.real("alpha", 0.01)}}, {x});
  if (call.op == "Elu") return apply({"elu", {call.real("alpha", 1)}}, {x});
  if (call.op == "Selu") {
    return times(apply({"elu", {call.real("alpha", 1.6732632423543772)}}, {x}),
                 call.real("gamma", 1.0507009873554805));
  }
  if (call.op == "Celu") {
    const double alpha = call.real("alpha", 1);
    if (alpha > 0) return times(run("Elu", {times(x, 1 / alpha)}), alpha);
    const Ref growth = run("Exp", {times(run("Min", {x, number(0)}), 1 / alpha)});
    return run("Add", {run("Relu", {x}), times(plus(growth, -1), alpha)});
  }
  if (call.op == "Gelu") {
    return apply({call.attribute("approximate").texts() == Texts{"tanh"} ? "gelu_tanh" : "gelu"},
                 {x});
  }
  if (call.op == "Swish") return run("Mul", {x, run("Sigmoid", {times(x, call.real("alpha", 1))})});
  if (call.is({"HardSigmoid", "HardSwish"})) {
    const double slope = call.op == "HardSwish" ? 1.0 / 6 : call.real("alpha", 0.2);
    const Ref gate = apply({"clip", {0, 1}}, {plus(times(x, slope), call.real("beta", 0.5))});
    return call.op == "HardSwish" ? run("Mul", {x, gate}) : gate;
  }
  if (call.op == "PRelu") {
    const Ref slopes = call.input(1);
    if (const auto slope = common_number(slopes)) return apply({"leaky_relu", {*slope}}, {x});
    return run("Add", {run("Relu", {x}), run("Mul", {run("Min", {x, number(0)}), slopes})});
  }
  if (call.op == "Clip") {
    const auto limit = [&](std::size_t input, const char* key, double otherwise) {
      return call.has(input) ? call.input(input) : number(call.real(key, otherwise));
    };
    return bound(bound(x, limit(1, "min", -kInfinity), true), limit(2, "max", kInfinity), false);
  }
  // These are of use only as part of something that is recognised later.
  if (call.is({"Erf", "Greater", "Where", "IsNaN"})) {
    return apply({call.op}, {*std::ranges::find_if(call.inputs, &Value::holds<Units>)},
                 "libmlp has this operation only as part of an activation that it knows");
  }
  return nullptr;
}

Ref Tracer::elementwise(const Call& call) {
  if (call.inputs.empty()) return nullptr;
  const Ref x = call.input(0);
  if (call.op == "Dropout") {
    if (!call.has(2) || call.input(2)->number() == 0) return x;
    fail(MLP_ERROR_FORMAT, "it drops units in prediction too; export the model in eval mode");
  }
  if (call.is({"Cast", "CastLike"})) {
    const bool wide = call.op == "CastLike" && !call.input(1)->holds<Floats>();
    const auto to = static_cast<Element>(call.integer("to", wide ? 11 : 1));
    if (!x->holds<Units>()) return constant(cast(*x, to));
    return is_real(to) ? x : apply({"Cast"}, {x}, "libmlp cannot round values to another type");
  }
  if (call.is({"Sum", "Mean"}) || (call.is({"Max", "Min"}) && call.inputs.size() != 2)) {
    Ref result = x;
    for (std::size_t next = 1; next < call.inputs.size(); ++next) {
      result = run(call.is({"Max", "Min"}) ? call.op : "Add", {result, call.input(next)});
    }
    if (call.op != "Mean") return result;
    return run("Div", {result, number(static_cast<double>(call.inputs.size()))});
  }

  const bool is_binary = call.is({"Add", "Sub", "Mul", "Div", "Pow", "Max", "Min"});
  Refs operands{x};
  if (is_binary || call.is({"Greater", "Where"})) operands.push_back(call.input(1));
  if (call.op == "Where") operands.push_back(call.input(2));
  const Index variables = std::ranges::count_if(operands, &Value::holds<Units>);
  if (variables == 0) {
    return rule_of(call.op) != nullptr ? constant(fold(call.op, broadcast(operands))) : nullptr;
  }
  const Ref plain = is_binary                              ? arithmetic(call.op, x, operands[1])
                    : call.is({"ReduceMean", "ReduceSum"}) ? reduce(call)
                                                           : activation(call);
  if (plain == nullptr) return nullptr;
  Value result = *plain;
  const bool over_row = result.shape.size() == x->shape.size() && result.units().size() == 1;
  if (call.op != "ReduceMean" || over_row) result.curves = curves_of(call.op, operands);
  for (const Curve& curve : result.curves) {
    const std::optional<Match> match = variables > 1 ? recognise(curve) : std::nullopt;
    if (!match || curve.base->shape != result.shape) continue;
    const auto scaled = [&](Ref value, double gain) {
      return gain == 1 ? value : map(value, scalar(0), scalar(gain), scalar(0));
    };
    result.elements =
        scaled(apply(match->function, {scaled(curve.base, match->before)}), match->after)->elements;
    break;
  }
  return keep(std::move(result));
}

Ref Tracer::reduce(const Call& call) {
  const Integers axes = call.argument(1, "axes").integers();
  if (axes.size() != 1) fail(MLP_ERROR_FORMAT, "libmlp sums along one axis of a row only");
  Ref x = call.input(0);
  const Index axis = row_axis(x, axes[0]);
  const auto count = static_cast<double>(x->shape[axis]);
  const auto cut = [&](Index first, Index end) {
    return keep({take(*x, range(first, end), axis), x->batch_axis});
  };
  // Adding halves, unlike a dense layer of ones, leaves nothing for training to change.
  while (x->shape[axis] > 1) {
    const Index half = x->shape[axis] / 2;
    const std::array<const Tensor*, 2> parts{apply({"add"}, {cut(0, half), cut(half, 2 * half)}),
                                             cut(2 * half, x->shape[axis])};
    x = keep({concatenate(parts, axis), x->batch_axis});
  }
  if (call.op == "ReduceMean") x = map(x, scalar(0), scalar(1 / count), scalar(0));
  if (call.integer("keepdims", 1) != 0) return x;
  return run({"Squeeze", {x}, {{"axes", integer(axis)}}});
}

Ref Tracer::product(const Call& call) {
  if (!call.is({"Gemm", "MatMul"})) return nullptr;
  const Ref x = call.input(0);
  const Ref matrix = call.input(1);
  if (matrix->holds<Units>() || matrix->shape.size() != 2 || call.integer("transA", 0) != 0) {
    fail(MLP_ERROR_FORMAT, "a dense layer multiplies each row by a constant matrix");
  }
  require_whole_row(x);
  Step step{.function = {"dense"}, .operands = {x->units()}, .matrix = matrix};
  step.by_outputs = call.integer("transB", 0) != 0;
  step.factor = call.real("alpha", 1);
  Shape shape = x->shape;
  shape.back() = step.width = matrix->shape[step.by_outputs ? 0 : 1];
  if (const Index inputs = matrix->shape[step.by_outputs ? 1 : 0]; inputs != x->shape.back()) {
    fail(MLP_ERROR_FORMAT, "it takes {} values but gets {}", inputs, x->shape.back());
  }
  if (step.width == 0) fail(MLP_ERROR_FORMAT, "it has no units");
  if (call.has(2)) step.bias = broadcast_to(*call.input(2), shape).numbers();
  for (const double beta = call.real("beta", 1); double& bias : step.bias) bias *= beta;
  return keep({{shape, draft_.add(std::move(step))}, x->batch_axis});
}

Ref Tracer::normalise(const Call& call) {
  if (call.op == "Scaler") {
    return map(call.input(0), call.attribute("offset"), call.attribute("scale"), scalar(0));
  }
  if (call.op == "BatchNormalization") {
    if (call.integer("training_mode", 0) != 0 || call.outputs > 1) {
      fail(MLP_ERROR_FORMAT, "it uses each batch's own statistics; export the model in eval mode");
    }
    const auto along_axis_1 = [&](std::size_t input) {
      Tensor values{call.input(input)->shape, call.input(input)->numbers()};
      while (values.shape.size() + 1 < call.input(0)->shape.size()) values.shape.push_back(1);
      return values;
    };
    return batch_norm(call.input(0),
                      {along_axis_1(1), along_axis_1(2), along_axis_1(3), along_axis_1(4)},
                      call.real("epsilon", 1e-5));
  }
  if (call.op == "LayerNormalization") {
    require_whole_row(call.input(0), call.integer("axis", -1));
    const Ref normal = apply({"layer_norm", {call.real("epsilon", 1e-5)}}, {call.input(0)});
    return map(normal, scalar(0), *call.input(1), *(call.has(2) ? call.input(2) : number(0)));
  }
  if (!call.is({"Softmax", "LogSoftmax"})) return nullptr;
  // Before operator set 13, it covers all axes from the given one on.
  const Ref x = call.input(0);
  const Index axis = row_axis(x, call.integer("axis", opset_ >= 13 ? -1 : 1));
  require_whole_row(x, axis);
  if (opset_ >= 13 && x->shape[axis] != std::ssize(x->units())) {
    fail(MLP_ERROR_FORMAT, "its axis {} does not run over the outputs of one row", axis);
  }
  return apply({call.op == "Softmax" ? "softmax" : "log_softmax"}, {x});
}

}  // namespace mlp::exchange
