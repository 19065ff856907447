// The nonlinear part of a column's scaling; <mlp/model.h> has the formulas.
#pragma once

#include <mlp/model.h>

#include <string>

namespace mlp {

// A function's value at a point, with its first two derivatives.
struct Expansion {
  double value;
  double slope;
  double curvature;
};

struct Transform {
  mlp_transform kind = MLP_TRANSFORM_NONE;
  double power = 0;
  double centre = 0;
  double width = 1;

  // Throws for numbers that make no transform, and clears those that its kind does not use.
  static Transform checked(mlp_transform kind, double power, double centre, double width);
  // "none", "log", "asinh" or "power:0.25"; then perhaps ":WIDTH" or ":WIDTH:CENTRE".
  static Transform parse(std::string_view text);
  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool is_none() const { return kind == MLP_TRANSFORM_NONE; }

  // These give NaN or an infinity outside their domains.
  [[nodiscard]] double apply(double x) const;
  [[nodiscard]] double invert(double t) const;
  [[nodiscard]] Expansion expand(double x) const;
  [[nodiscard]] Expansion expand_inverse(double t) const;

  bool operator==(const Transform&) const = default;
};

}  // namespace mlp
