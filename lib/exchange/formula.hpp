// Recognises an activation that an exporter has spelt out in arithmetic, in whatever order.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace mlp::exchange {

// The coefficient of the cube in GELU's tanh form.
constexpr double kGeluCubic = 0.044715;

// A function of one variable, multiplied out into a sum of products. Each factor is the variable
// or a named function of another such sum, so equal formulas have equal terms.
class Formula {
 public:
  explicit Formula(double constant = 0);
  static Formula variable();

  Formula operator+(const Formula& other) const;
  Formula operator*(const Formula& other) const;
  Formula operator*(double factor) const { return *this * Formula(factor); }
  // This formula as the argument of "Erf", "Tanh", "Sigmoid" or "Softplus".
  [[nodiscard]] Formula inside(std::string_view function) const;

  // The c for which this is c times `other`, to the precision of float32 constants.
  [[nodiscard]] std::optional<double> ratio_to(const Formula& other) const;

  // The formula is after * activation(before * x).
  struct Match {
    double before;
    std::string_view activation;
    double after;
  };
  [[nodiscard]] std::optional<Match> as_activation() const;

 private:
  using Factors = std::multiset<std::string>;
  void add(const Factors& factors, double coefficient);

  std::map<Factors, double> terms_;
  double inner_slope_ = 0;  // the variable's coefficient in the argument of the named function
};

}  // namespace mlp::exchange
