// Charts as inline SVG, whose size depends on their pixels and not on the count of values.
#pragma once

#include <span>

#include "report/axis.hpp"

namespace mlp::report {

// Counts of points on a grid over two axes: a scatter plot of any number of rows.
class Density {
 public:
  static constexpr Index kCells = 120;  // each way

  // Both are fractions of their axis.
  void add(double x, double y) { ++counts_[cell(y) * kCells + cell(x)]; }
  [[nodiscard]] Index count(Index column, Index row) const {
    return counts_[row * kCells + column];
  }
  [[nodiscard]] Index highest() const;

 private:
  static Index cell(double fraction) {
    return std::min(static_cast<Index>(fraction * kCells), kCells - 1);
  }
  std::vector<Index> counts_ = std::vector<Index>(kCells * kCells);
};

// `style` is always a class of the page's style sheet.
class Chart {
 public:
  Chart(Axis x, Axis y, double width, double height);

  // `values[i]` lies at x = i + 1. The curve breaks where one is not finite.
  void curve(std::span<const double> values, std::string_view style, std::string_view label = {});
  void dot(double x, double y, std::string_view style);
  // A guide between two points; one beyond an axis is drawn at its end.
  void guide(double x1, double y1, double x2, double y2);
  void points(const Density& density);
  // Bars of equal width across the x axis.
  void bars(std::span<const double> heights);

  [[nodiscard]] Html svg() const;

 private:
  [[nodiscard]] double x_at(double fraction) const { return left_ + fraction * (right_ - left_); }
  [[nodiscard]] double y_at(double fraction) const { return bottom_ - fraction * (bottom_ - kTop); }
  [[nodiscard]] Html point(double x, double y) const;
  [[nodiscard]] Html axes() const;

  static constexpr double kTop = 20;

  Axis x_;
  Axis y_;
  double width_;
  double height_;
  double left_;
  double right_;
  double bottom_;
  double legend_end_;
  Html marks_;
};

}  // namespace mlp::report
