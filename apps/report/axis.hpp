#pragma once

#include <limits>

#include "report/html.hpp"

namespace mlp::report {

// The span of the finite values that it has been shown.
struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void include(double value);
};

class Axis {
 public:
  enum class Kind { linear, logarithmic, whole_numbers };
  struct Tick {
    double value;
    std::string label;
  };

  // Covers `range` with a little room at both ends. A logarithmic range must be above zero.
  Axis(std::string title, Range range, Kind kind = Kind::linear);

  [[nodiscard]] const std::string& title() const { return title_; }
  // Where `value` lies: 0 at the low end and 1 at the high one.
  [[nodiscard]] double fraction(double value) const;
  // At round values, and no more than about `most` of them.
  [[nodiscard]] std::vector<Tick> ticks(int most) const;

 private:
  [[nodiscard]] std::vector<Tick> decade_ticks(int most) const;

  std::string title_;
  Kind kind_;
  double low_;  // both as logarithms on a logarithmic axis
  double high_;
  double base_ = 0;  // what the labels count from
};

}  // namespace mlp::report
