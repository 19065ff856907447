#include "exchange/onnx/curves.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "exchange/onnx/tracer.hpp"

namespace mlp::exchange {
namespace {

using Samples = decltype(Curve::samples);

constexpr std::size_t kMaxDepth = 14;  // operators from a formula's start to its end
constexpr double kTolerance = 5e-7;    // a few roundings of a constant to float32

// The samples of a base: rows of four numbers, from tiny to huge.
constexpr std::size_t kRow = 4;
constexpr Samples kProbes = [] {
  Samples probes{};
  for (std::size_t at = 0;
       const double size : {1e-12, 1e-4, 3e-3, .03, .15, .6, 2.5, 11., 60., 1e9}) {
    for (const double factor : {1.0, -1.3, 1.9, -2.3}) probes[at++] = size * factor;
  }
  return probes;
}();

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

Samples row_means(Samples samples) {
  for (auto* row = samples.begin(); row != samples.end(); row += kRow) {
    std::fill_n(row, kRow, std::accumulate(row, row + kRow, 0.0) / kRow);
  }
  return samples;
}

// `operand` as a function of `base`, if it is one.
std::optional<Curve> curve_of(Ref operand, Ref base) {
  Curve curve{base, kProbes};
  if (operand == base) return curve;
  if (!operand->holds<Units>() && size_of(operand->shape) == 1) {
    curve.samples.fill(operand->number());
    return curve;
  }
  const auto found = std::ranges::find(operand->curves, base, &Curve::base);
  return found == operand->curves.end() ? std::nullopt : std::optional(*found);
}

std::optional<Match> as_layer_norm(const Samples& samples) {
  Samples centred = row_means(kProbes);
  Samples squares;
  for (std::size_t at = 0; at < samples.size(); ++at) {
    centred[at] = kProbes[at] - centred[at];
    squares[at] = centred[at] * centred[at];
  }
  // The first row's variance is next to nothing, so that row shows the epsilon.
  const double epsilon = as_written(static_cast<float>(squares[0] / (samples[0] * samples[0])));
  const Samples variance = row_means(squares);
  for (std::size_t at = 0; at < samples.size(); ++at) {
    const double expected = centred[at] / std::sqrt(variance[at] + epsilon);
    if (!(std::abs(samples[at] / expected - 1) < kTolerance)) return {};
  }
  return Match{1, {"layer_norm", {epsilon}}, 1};
}

}  // namespace

Rule rule_of(std::string_view op) {
  using D = double;
  static const std::map<std::string_view, Rule> kRules{
      {"Add", [](D a, D b, D) { return a + b; }},
      {"Sub", [](D a, D b, D) { return a - b; }},
      {"Mul", [](D a, D b, D) { return a * b; }},
      {"Div", [](D a, D b, D) { return a / b; }},
      {"Pow", [](D a, D b, D) { return std::pow(a, b); }},
      {"Max", [](D a, D b, D) { return std::max(a, b); }},
      {"Min", [](D a, D b, D) { return std::min(a, b); }},
      {"Greater", [](D a, D b, D) { return a > b ? 1.0 : 0.0; }},
      {"Where", [](D a, D b, D c) { return a != 0 ? b : c; }},
      {"Neg", [](D a, D, D) { return -a; }},
      {"Reciprocal", [](D a, D, D) { return 1 / a; }},
      {"Abs", [](D a, D, D) { return std::abs(a); }},
      {"Sqrt", [](D a, D, D) { return std::sqrt(a); }},
      {"Exp", [](D a, D, D) { return std::exp(a); }},
      {"Log", [](D a, D, D) { return std::log(a); }},
      {"Erf", [](D a, D, D) { return std::erf(a); }},
      {"Tanh", [](D a, D, D) { return std::tanh(a); }},
      {"Sigmoid", [](D a, D, D) { return sigmoid(a); }},
      {"Softplus", [](D a, D, D) { return softplus(a); }}};
  const auto found = kRules.find(op);
  return found == kRules.end() ? nullptr : found->second;
}

std::vector<Curve> curves_of(std::string_view op, std::span<const Ref> operands) {
  // A jump or a kink could hide between the samples. PyTorch's softplus(u) jumps to u where u is
  // large, but above 17 the two are the same float32.
  const Rule rule = rule_of(op);
  if ((rule == nullptr && op != "ReduceMean") || op == "Max" || op == "Min") return {};
  const Ref first = *std::ranges::find_if(operands, &Value::holds<Units>);
  Refs bases{first};
  for (const Curve& curve : first->curves) bases.push_back(curve.base);
  bases.resize(std::min(bases.size(), kMaxDepth));

  std::vector<Curve> curves;
  for (const Ref base : bases) {
    std::vector<Curve> in;
    for (const Ref operand : operands) {
      if (const auto curve = curve_of(operand, base)) in.push_back(*curve);
    }
    if (in.size() < operands.size()) continue;
    in.resize(3, in[0]);
    if (op == "Greater" && !(std::ranges::min(in[1].samples) >= 17)) continue;
    Curve& curve = curves.emplace_back(Curve{base, row_means(in[0].samples)});
    for (std::size_t at = 0; rule != nullptr && at < kProbes.size(); ++at) {
      curve.samples[at] = rule(in[0].samples[at], in[1].samples[at], in[2].samples[at]);
    }
    for (const Curve& operand : in) curve.slope = operand.slope != 0 ? operand.slope : curve.slope;
    if (curve.slope == 0 && operands.size() == 1 && op != "Neg") {
      curve.slope = in[0].samples[0] / kProbes[0];
    }
  }
  return curves;
}

std::optional<Match> recognise(const Curve& curve) {
  struct Candidate {
    const char* name;
    double slope;
    double (*formula)(double);
  };
  static constexpr double kRoot = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  static constexpr auto kCandidates = std::to_array<Candidate>(
      {{"silu", 1, [](double x) { return x * sigmoid(x); }},
       {"softplus", 1, softplus},
       {"mish", 1, [](double x) { return x * std::tanh(softplus(x)); }},
       {"softsign", 1, [](double x) { return x / (1 + std::abs(x)); }},
       {"gelu", 1 / std::numbers::sqrt2,
        [](double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; }},
       {"gelu_tanh", kRoot,
        [](double x) { return x * sigmoid(2 * kRoot * (x + kGeluCubic * x * x * x)); }}});
  const auto tidy = [](double factor) { return std::abs(factor - 1) < kTolerance ? 1 : factor; };
  for (const auto& [name, slope, formula] : kCandidates) {
    for (const double sign : {1, -1}) {
      const double before = tidy(sign * std::abs(curve.slope) / slope);
      const std::size_t far = kProbes.size() - (before > 0 ? 2 : 1);
      const double after = tidy(curve.samples[far] / formula(before * kProbes[far]));
      bool fits = std::isnormal(before) && std::isnormal(after);
      for (std::size_t at = 0; fits && at < kProbes.size(); ++at) {
        const double x = before * kProbes[at];
        fits = std::abs(curve.samples[at] / after - formula(x)) <=
               kTolerance * (std::abs(formula(x)) + std::min(std::abs(x), 10.0));
      }
      if (fits) return Match{before, {name}, after};
    }
  }
  return as_layer_norm(curve.samples);
}

}  // namespace mlp::exchange
