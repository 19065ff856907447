#include "data/transform.hpp"

#include <array>
#include <cmath>
#include <limits>

#include "core/names.hpp"

namespace mlp {
namespace {

constexpr auto kNames = std::to_array<std::string_view>({"none", "log", "asinh", "power"});
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// Three times as quick as std::asinh, for an error of a last place of 1 rather than of the result.
double quick_asinh(double u) {
  const double size = std::abs(u);
  if (size < 0.25 || size > 1e150) return std::asinh(u);
  return std::copysign(std::log(size + std::sqrt(size * size + 1)), u);
}

// base^exponent as the inverse of Box-Cox and its derivatives need it: past the end of its domain,
// a whole power goes on as the polynomial that it is, and any other stays at its limit.
double inverse_power(double base, double power, double exponent) {
  const double whole = std::round(exponent);
  if (std::abs(exponent - whole) < 1e-12) return std::pow(base, whole);
  if (base < 0) return power > 0 ? 0 : kNan;
  return std::pow(base, exponent);
}

}  // namespace

Transform Transform::checked(mlp_transform kind, double power, double centre, double width) {
  if (kind < MLP_TRANSFORM_NONE || kind > MLP_TRANSFORM_POWER)
    fail(MLP_ERROR_ARGUMENT, "the transform is ", static_cast<int>(kind), ", not an mlp_transform");
  if (kind == MLP_TRANSFORM_NONE) return {};
  if (!std::isfinite(centre) || !std::isnormal(width))
    fail(MLP_ERROR_ARGUMENT, "a transform cannot have the centre ", centre, " and the width ",
         width);
  if (kind == MLP_TRANSFORM_POWER && !std::isnormal(power))
    fail(MLP_ERROR_ARGUMENT, "Box-Cox cannot have the power ", power, "; its limit at 0 is log");
  return {kind, kind == MLP_TRANSFORM_POWER ? power : 0, centre, width};
}

Transform Transform::parse(std::string_view text) {
  const std::vector<std::string> parts = list_items(text, ':');
  const auto kind = static_cast<mlp_transform>(find_name(kNames, parts[0]));
  const std::size_t first = kind == MLP_TRANSFORM_POWER ? 2 : 1;
  if (parts.size() < first) fail(MLP_ERROR_ARGUMENT, "power needs its exponent, as in power:0.25");
  if (parts.size() > first + 2) fail(MLP_ERROR_ARGUMENT, "'", text, "' has too many parameters");
  const auto number = [&](std::size_t index, double otherwise) {
    return index < parts.size() ? parse_real(parts[index]) : otherwise;
  };
  const double power = number(1, 0);
  return checked(kind == MLP_TRANSFORM_POWER && power == 0 ? MLP_TRANSFORM_LOG : kind, power,
                 number(first + 1, 0), number(first, 1));
}

std::string Transform::name() const {
  std::string text(kNames[kind]);
  if (kind == MLP_TRANSFORM_POWER) text += concat(":", power);
  if (width != 1 || centre != 0) text += concat(":", width);
  return centre == 0 ? text : concat(text, ":", centre);
}

double Transform::apply(double x) const {
  const double u = (x - centre) / width;
  switch (kind) {
    case MLP_TRANSFORM_LOG: return std::log(u);
    case MLP_TRANSFORM_ASINH: return quick_asinh(u);
    case MLP_TRANSFORM_POWER: return std::isinf(u) ? kNan : std::expm1(power * std::log(u)) / power;
    default: return x;
  }
}

double Transform::invert(double t) const {
  switch (kind) {
    case MLP_TRANSFORM_LOG: return centre + width * std::exp(t);
    case MLP_TRANSFORM_ASINH: return centre + width * std::sinh(t);
    case MLP_TRANSFORM_POWER:
      return centre + width * inverse_power(1 + power * t, power, 1 / power);
    default: return t;
  }
}

Expansion Transform::expand(double x) const {
  if (is_none()) return {x, 1, 0};
  const double u = (x - centre) / width;
  if (kind == MLP_TRANSFORM_ASINH) {
    const double root = 1 / std::hypot(1.0, u);
    return {apply(x), root / width, -u * root * root * root / width / width};
  }
  // The logarithm is the power 0.
  const double slope = std::pow(u, power - 1) / width;
  return {apply(x), slope, power == 1 ? 0 : (power - 1) * std::pow(u, power - 2) / width / width};
}

Expansion Transform::expand_inverse(double t) const {
  switch (kind) {
    case MLP_TRANSFORM_LOG: return {invert(t), width * std::exp(t), width * std::exp(t)};
    case MLP_TRANSFORM_ASINH: return {invert(t), width * std::cosh(t), width * std::sinh(t)};
    case MLP_TRANSFORM_POWER: {
      const double base = 1 + power * t;
      return {invert(t), width * inverse_power(base, power, 1 / power - 1),
              power == 1 ? 0 : width * (1 - power) * inverse_power(base, power, 1 / power - 2)};
    }
    default: return {t, 1, 0};
  }
}

}  // namespace mlp
