#include "exchange/source/formulas.hpp"

#include <cmath>
#include <numbers>

namespace mlp::exchange {
namespace {

// c[0] + c[1] x + ..., in pairs, since a single row waits for each step in turn.
std::string polynomial(const Code& code, const std::string& x, std::span<const double> c) {
  std::string first = code.literal(c[0]);
  if (c.size() == 1) return first;
  std::string pair =
      fmt::format("{} {} {} * {}", first, c[1] < 0 ? '-' : '+', code.literal(std::abs(c[1])), x);
  if (c.size() == 2) return pair;
  return fmt::format("({0}) + ({1} * {1}) * ({2})", pair, x, polynomial(code, x, c.subspan(2)));
}

// The first coefficients of a series: enough for the model's precision.
Doubles series(const Code& code, int for_float32, int for_float64, double (*term)(int)) {
  Doubles coefficients;
  for (int k = 0; k < (code.float64() ? for_float64 : for_float32); ++k)
    coefficients.push_back(term(k));
  return coefficients;
}

// Leaves exp(x) = p * (1 + m), where p is a power of two. `x` is at most 0 if `negative`.
void exponential(Code& code, const std::string& x, bool negative) {
  // At the lower limit p is 0, and at the upper one it is infinite.
  const std::string lowest = code.literal(code.float64() ? -709 : -88);
  code.add("r = {}", x);
  code.add("r = ~choose(r < {0}, {0}, r)", lowest);
  if (!negative)
    code.add("r = ~choose(r > {0}, {0}, r)", code.literal(code.float64() ? 709.7 : 88.5));
  code.add("n = r * {} + {}", code.literal(std::numbers::log2e), code.rounder());
  // ln 2 in two parts; the first has so few bits that its product is exact.
  code.add("r = (r - ~whole(n) * 0.693359375@) + ~whole(n) * {}",
           code.literal(2.1219444005469058277e-4));
  // For float32 it is a minimax fit of expm1(r) / r.
  const Doubles terms =
      code.float64()
          ? series(code, 0, 13, [](int k) { return 1 / std::tgamma(k + 2); })
          : Doubles{1, 0.49999997, 0.166665435, 0.0416672006, 0.00836659782, 0.00138825132};
  code.add("m = r * ({})", polynomial(code, "r", terms));
  code.add("p = ~two_to(n)");
}

// Leaves e = exp(-|x|), which cannot overflow.
void decay(Code& code, const std::string& x) {
  exponential(code, fmt::format("-fabs@({})", x), true);
  code.add("e = p + p * m");
}

// factor * tanh(gain * x) in float32, by a minimax rational fit on [0, 9]; past 9, tanh rounds
// to 1.
std::string rational_tanh(Code& code, const std::string& x, double gain, double factor) {
  Doubles above{1, 0.133839756, 0.00349899009, 2.06611639e-5, 1.34196831e-8};
  Doubles below{1, 0.46717298, 0.0258901827, 3.29102855e-4, 7.80467303e-7};
  for (std::size_t k = 0; k < above.size(); ++k) {
    above[k] *= factor * std::pow(gain, 2 * k + 1);
    below[k] *= std::pow(gain, 2 * k);
  }
  code.add("r = ~choose(fabs@({0}) > {1}, copysign@({1}, {0}), {0})", x, code.literal(9 / gain));
  code.add("m = r * r");
  return fmt::format("r * ({}) / ({})", polynomial(code, "m", above), polynomial(code, "m", below));
}

// Leaves g = sigmoid(x).
Formula sigmoid(Code& code, const std::string& x, bool feeds_layers) {
  if (feeds_layers && !code.float64()) {
    code.add("g = 0.5@ + {}", rational_tanh(code, x, 0.5, 0.5));
    return {"g", "g * (1.0@ - g)"};
  }
  decay(code, x);
  code.add("g = ~choose({} < 0.0@, e, 1.0@) / (1.0@ + e)", x);
  return {"g", "e / ((1.0@ + e) * (1.0@ + e))"};
}

Formula tanh(Code& code, bool feeds_layers) {
  if (code.float64()) {
    exponential(code, "-2.0@ * fabs@(a)", true);
    code.add("e = (p - 1.0@) + p * m");
    code.add("g = copysign@(e / (2.0@ + e), a)");
  } else {
    code.add("g = {}", rational_tanh(code, "a", 1, 1));
    if (!feeds_layers) code.add("g = ~choose(fabs@(g) > 1.0@, copysign@(1.0@, g), g)");
  }
  return {"g", "1.0@ - g * g"};
}

Formula gelu(Code& code) {
  if (code.float64()) {
    code.add("g = 0.5@ * erfc@(-{} * a)", code.literal(1 / std::numbers::sqrt2));
  } else {
    // The normal tail is the bell curve times a minimax rational fit on [0, 14].
    code.add("q = ~choose(fabs@(a) > 14.0@, 14.0@, fabs@(a))");
    exponential(code, "-0.5@ * q * q", true);
    code.add(
        "e = 0.5@ * (p + p * m) * ({}) / ({})",
        polynomial(code, "q",
                   std::array{1.0, 0.873114109, 0.363846481, 0.0803676769, 0.00809492823}),
        polynomial(code, "q",
                   std::array{1.0, 1.67099893, 1.19710708, 0.466000825, 0.1007329, 0.0101453559}));
    code.add("g = ~choose(a < 0.0@, e, 1.0@ - e)");
  }
  return {"a * g", fmt::format("g + {} * a * exp@(-0.5@ * a * a)",
                               code.literal(std::numbers::inv_sqrtpi / std::numbers::sqrt2))};
}

Formula sine(Code& code, double frequency) {
  // pi in three parts; the first two have so few bits that their products are exact.
  const Doubles pi =
      code.float64() ? Doubles{3.1415926218032837, 3.1786509424591713e-8, 1.2246467991473532e-16}
                     : Doubles{3.140625, 9.67502593994140625e-4, 1.5099579909783764e-7};
  code.add("q = {} * a", code.literal(frequency));
  code.add("n = q * {} + {}", code.literal(std::numbers::inv_pi), code.rounder());
  code.add("r = ((q - ~whole(n) * {}) - ~whole(n) * {}) - ~whole(n) * {}", code.literal(pi[0]),
           code.literal(pi[1]), code.literal(pi[2]));
  // An argument that is too large to have a phase still gives a value between -1 and 1.
  code.add("r = ~choose(fabs@(r) > 2.0@, 0.0@ * q, r)");
  code.add("m = r * r");
  const Doubles terms =
      series(code, 7, 11, [](int k) { return (k % 2 == 0 ? 1 : -1) / std::tgamma(2 * k + 2); });
  return {fmt::format("~minus_one_to(n) * r * ({})", polynomial(code, "m", terms)),
          fmt::format("{} * cos@(q)", code.literal(frequency))};
}

Formula clip(Code& code, double low, double high) {
  const double largest =
      code.float64() ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
  Formula formula{"a", "1.0@"};
  for (const auto& [test, bound] : {std::pair{"<", low}, {">", high}}) {
    if (std::abs(bound) >= largest) continue;
    formula = {
        fmt::format("~choose(a {0} {1}, {1}, {2})", test, code.literal(bound), formula.value),
        fmt::format("~choose(a {} {}, 0.0@, {})", test, code.literal(bound), formula.slope)};
  }
  return formula;
}

// b^exponent, where b = 1 + power * u. See MLP_TRANSFORM_POWER for a negative b.
std::string raised(const Code& code, double power, double exponent) {
  const std::string base = fmt::format("(1.0$ + u * ({}))", code.literal(power, Type::wide));
  const std::string size =
      fmt::format("pow$(fabs$({}), {})", base, code.literal(exponent, Type::wide));
  if (exponent == std::floor(exponent)) {
    return std::fmod(exponent, 2) == 0 ? size : fmt::format("copysign$({}, {})", size, base);
  }
  if (power > 0) return fmt::format("{} * (0.5$ + copysign$(0.5$, {}))", size, base);
  return fmt::format("pow$(sqrt$({}), {})", base, code.literal(2 * exponent, Type::wide));
}

}  // namespace

Formula activation_formula(Code& code, const Function& activation, bool feeds_layers) {
  const auto& [name, parameters] = activation;
  const std::string alpha =
      name == "leaky_relu" || name == "elu" ? code.literal(parameters[0]) : "";
  if (name == "relu") return {"~choose(a < 0.0@, 0.0@, a)", "~choose(a > 0.0@, 1.0@, 0.0@)"};
  if (name == "clip") return clip(code, parameters[0], parameters[1]);
  if (name == "square") return {"a * a", "2.0@ * a"};
  if (name == "sigmoid") return sigmoid(code, "a", feeds_layers);
  if (name == "tanh") return tanh(code, feeds_layers);
  if (name == "gelu") return gelu(code);
  if (name == "sine") return sine(code, parameters[0]);
  if (name == "silu") return {"a * g", "g + a * " + sigmoid(code, "a", false).slope};
  if (name == "leaky_relu") {
    code.add("g = ~choose(a > 0.0@, 1.0@, {})", alpha);
    return {"a * g", "g"};
  }
  if (name == "softsign") {
    code.add("g = 1.0@ + fabs@(a)");
    return {"a / g", "1.0@ / (g * g)"};
  }
  if (name == "exp") {
    exponential(code, "a", false);
    return {"p * (1.0@ + m)", "p * (1.0@ + m)"};
  }
  if (name == "elu") {
    exponential(code, "-fabs@(a)", true);
    return {fmt::format("~choose(a > 0.0@, a, {} * ((p - 1.0@) + p * m))", alpha),
            fmt::format("~choose(a > 0.0@, 1.0@, {} * (p + p * m))", alpha)};
  }
  if (name == "gelu_tanh") {
    // x * sigmoid(2u), with u = sqrt(2 / pi) * (x + 0.044715 x^3).
    const double linear = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    code.add("q = ~choose(fabs@(a) > 40.0@, copysign@(40.0@, a), a)");
    code.add("s = q * ({} + {} * q * q)", code.literal(linear), code.literal(linear * kGeluCubic));
    return {"a * g",
            fmt::format("g + q * ({} + {} * q * q) * {}", code.literal(linear),
                        code.literal(3 * linear * kGeluCubic), sigmoid(code, "s", false).slope)};
  }
  const std::string gate = "~choose(a < 0.0@, e, 1.0@) / (1.0@ + e)";
  decay(code, "a");
  if (name == "softplus") {
    // log(1 + e) = 2 atanh(e / (2 + e))
    code.add("q = e / (2.0@ + e)");
    code.add("s = q * q");
    const Doubles terms = series(code, 7, 17, [](int k) { return 2.0 / (2 * k + 1); });
    return {fmt::format("~choose(a < 0.0@, 0.0@, a) + q * ({})", polynomial(code, "s", terms)),
            gate};
  }
  if (name != "mish") fail(MLP_ERROR_INTERNAL, "{} has no form in source code", name);
  // tanh(softplus(a)) is a ratio of polynomials in e.
  code.add("q = ~choose(a < 0.0@, e * (2.0@ + e), 1.0@ + 2.0@ * e)");
  code.add("g = q / (q + ~choose(a < 0.0@, 2.0@, 2.0@ * e * e))");
  return {"a * g", "g + a * (1.0@ - g * g) * " + gate};
}

Formula transform_formula(const Code& code, const Transform& transform, bool inverse) {
  const double power = transform.power;
  const auto wide = [&](double value) { return code.literal(value, Type::wide); };
  switch (transform.kind) {
    case MLP_TRANSFORM_LOG:
      return inverse ? Formula{"exp$(u)", "exp$(u)"} : Formula{"log$(u)", "1.0$ / u"};
    case MLP_TRANSFORM_ASINH:
      return inverse ? Formula{"sinh$(u)", "cosh$(u)"}
                     : Formula{"asinh$(u)", "1.0$ / hypot$(1.0$, u)"};
    case MLP_TRANSFORM_POWER:
      if (inverse)
        return {raised(code, power, inverse_exponent(power)),
                raised(code, power, inverse_exponent(power) - 1)};
      // The square root makes NaN of a negative value, whatever the power.
      return {fmt::format("(pow$(sqrt$(u), {}) - 1.0$) / ({})", wide(2 * power), wide(power)),
              fmt::format("pow$(sqrt$(u), {})", wide(2 * power - 2))};
    default: return {};
  }
}

}  // namespace mlp::exchange
