#include "exchange/formula.hpp"

#include <cmath>
#include <numbers>

#include "exchange/network.hpp"

namespace mlp::exchange {
namespace {

// Far above any activation's needs; multiplying out would otherwise grow without bound.
constexpr std::size_t kMaxTerms = 16;
constexpr std::size_t kMaxFactors = 8;
constexpr std::size_t kMaxNameLength = 200;

bool nearly_equal(double left, double right) {
  return std::abs(left - right) <= 5e-7 * std::abs(right);  // a few roundings to float32
}

[[noreturn]] void too_long() { fail(MLP_ERROR_FORMAT, "the formula is no activation of libmlp"); }

Formula definition(std::string_view activation, const Formula& x) {
  if (activation == "softplus") return x.inside("Softplus");
  if (activation == "silu") return x * x.inside("Sigmoid");
  const Formula step =
      activation == "gelu"
          ? (x * (1 / std::numbers::sqrt2)).inside("Erf")
          : ((x + x * x * x * kGeluCubic) * std::sqrt(2 / std::numbers::pi)).inside("Tanh");
  return x * (step + Formula(1)) * 0.5;
}

}  // namespace

Formula::Formula(double constant) { add({}, constant); }

Formula Formula::variable() {
  Formula x;
  x.add({"x"}, 1);
  return x;
}

void Formula::add(const Factors& factors, double coefficient) {
  if ((terms_[factors] += coefficient) == 0) terms_.erase(factors);
  if (terms_.size() > kMaxTerms || factors.size() > kMaxFactors) too_long();
}

Formula Formula::operator+(const Formula& other) const {
  Formula sum = *this;
  for (const auto& [factors, coefficient] : other.terms_) sum.add(factors, coefficient);
  if (inner_slope_ == 0) sum.inner_slope_ = other.inner_slope_;
  return sum;
}

Formula Formula::operator*(const Formula& other) const {
  Formula product;
  for (const auto& [left, left_coefficient] : terms_) {
    for (const auto& [right, right_coefficient] : other.terms_) {
      Factors both = left;
      both.insert(right.begin(), right.end());
      product.add(both, left_coefficient * right_coefficient);
    }
  }
  product.inner_slope_ = inner_slope_ == 0 ? other.inner_slope_ : inner_slope_;
  return product;
}

Formula Formula::inside(std::string_view function) const {
  std::string name = fmt::format("{}(", function);
  for (const auto& [factors, coefficient] : terms_) {
    // Six digits are the same whether a constant was written as float32 or as float64.
    name += fmt::format("{:+.6g}{}", coefficient, fmt::join(factors, ""));
  }
  if (name.size() > kMaxNameLength) too_long();
  Formula result;
  result.add({name + ")"}, 1);
  if (const auto linear = terms_.find({"x"}); linear != terms_.end()) {
    result.inner_slope_ = linear->second;
  }
  return result;
}

std::optional<double> Formula::ratio_to(const Formula& other) const {
  if (terms_.empty() || terms_.size() != other.terms_.size()) return {};
  const double ratio = terms_.begin()->second / other.terms_.begin()->second;
  const bool alike = std::equal(
      terms_.begin(), terms_.end(), other.terms_.begin(), [&](const auto& own, const auto& theirs) {
        return own.first == theirs.first && nearly_equal(own.second, ratio * theirs.second);
      });
  return alike ? std::optional(ratio) : std::nullopt;
}

std::optional<Formula::Match> Formula::as_activation() const {
  const auto tidy = [](double factor) { return nearly_equal(factor, 1) ? 1 : factor; };
  for (const std::string_view activation : {"silu", "gelu", "gelu_tanh", "softplus"}) {
    const double before = tidy(inner_slope_ / definition(activation, variable()).inner_slope_);
    if (const auto after = ratio_to(definition(activation, variable() * before))) {
      return Match{before, activation, tidy(*after)};
    }
  }
  return {};
}

}  // namespace mlp::exchange
