// Recognises an activation or a layer norm that an exporter has spelt out, in whatever order.
// There are no patterns: the operators are run on sample numbers, and the results are compared.
#pragma once

#include <array>

#include "exchange/network.hpp"

namespace mlp::exchange {

struct Value;

// What an elementwise operator makes of up to three numbers. Null for any other operator.
using Rule = double (*)(double, double, double);
Rule rule_of(std::string_view op);

// A value as a function of an earlier one.
struct Curve {
  const Value* base;
  std::array<double, 40> samples;
  double slope = 0;  // at 0, of the argument of the innermost function such as erf; 0 if none
};

// The curves of the result of an elementwise operator, or of a ReduceMean over each row.
std::vector<Curve> curves_of(std::string_view op, std::span<const Value* const> operands);

// The curve is after * function(before * base).
struct Match {
  double before;
  Function function;
  double after;
};
std::optional<Match> recognise(const Curve& curve);

}  // namespace mlp::exchange
