#include "report/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace mlp::report {
namespace {

constexpr double kLetterWidth = 6.5;
constexpr int kMostTicks = 7;

double widest_label(const std::vector<Axis::Tick>& ticks) {
  std::size_t letters = 1;
  for (const Axis::Tick& tick : ticks) letters = std::max(letters, tick.label.size());
  return kLetterWidth * static_cast<double>(letters);
}

}  // namespace

Index Density::highest() const { return *std::ranges::max_element(counts_); }

Chart::Chart(Axis x, Axis y, double width, double height)
    : x_(std::move(x)),
      y_(std::move(y)),
      width_(width),
      height_(height),
      left_(28 + widest_label(y_.ticks(kMostTicks))),
      right_(width - 12),
      bottom_(height - 38),
      legend_end_(left_) {}

Html Chart::point(double x, double y) const {
  return markup("{:.1f} {:.1f}", x_at(x_.fraction(x)), y_at(y_.fraction(y)));
}

void Chart::curve(std::span<const double> values, std::string_view style, std::string_view label) {
  const auto finite = [](double value) { return std::isfinite(value); };
  // Of the values that share a pixel, the lowest and the highest show all that there is to see.
  const Index stride = 1 + std::ssize(values) / static_cast<Index>(right_ - left_);
  constexpr Index kFewValues = 30;
  Html path;
  for (auto run = values.begin();
       (run = std::find_if(run, values.end(), finite)) != values.end();) {
    const auto end = std::find_if_not(run, values.end(), finite);
    const auto place = [&](auto value) {
      return point(static_cast<double>(value - values.begin() + 1), *value);
    };
    path += markup("M{}", place(run));
    for (auto next = run; run != end; run = next) {
      next += std::min<Index>(stride, end - run);
      const auto [lowest, highest] = std::minmax_element(run, next);
      if (lowest != highest) path += markup("L{}", place(std::min(lowest, highest)));
      path += markup("L{}", place(std::max(lowest, highest)));
      if (std::ssize(values) <= kFewValues) {
        dot(static_cast<double>(run - values.begin() + 1), *run, style);
      }
    }
  }
  marks_ += markup(R"(<path class="curve {}" d="{}"/>)", style, path);
  if (label.empty()) return;
  marks_ += markup(R"(<path class="curve {}" d="M{:.0f} 8h16"/><text x="{:.0f}" y="12">{}</text>)",
                   style, legend_end_, legend_end_ + 21, label);
  legend_end_ += 32 + kLetterWidth * static_cast<double>(label.size());
}

void Chart::dot(double x, double y, std::string_view style) {
  marks_ += markup(R"(<path class="dot {}" d="M{}h0"/>)", style, point(x, y));
}

void Chart::guide(double x1, double y1, double x2, double y2) {
  marks_ += markup(R"(<path class="guide" d="M{}L{}"/>)", point(x1, y1), point(x2, y2));
}

void Chart::points(const Density& density) {
  // A lone row stays visible, and the shade deepens with the logarithm of the count.
  constexpr std::array kOpacities{0.3, 0.5, 0.75, 1.0};
  constexpr double kCells = Density::kCells;
  const double deepest = std::log(static_cast<double>(std::max<Index>(density.highest(), 4)));
  std::array<Html, kOpacities.size()> paths;
  Index filled = 0;
  for (Index row = 0; row < Density::kCells; ++row) {
    for (Index column = 0; column < Density::kCells; ++column) {
      const auto count = static_cast<double>(density.count(column, row));
      if (count == 0) continue;
      ++filled;
      paths[std::lround(std::log(count) / deepest * (paths.size() - 1))] +=
          markup("M{:.1f} {:.1f}h0", x_at((static_cast<double>(column) + 0.5) / kCells),
                 y_at((static_cast<double>(row) + 0.5) / kCells));
    }
  }
  constexpr Index kFewPoints = 600;
  const bool few = filled <= kFewPoints;
  for (std::size_t shade = 0; shade < paths.size(); ++shade) {
    marks_ += markup(R"(<path class="points" stroke-width="{}" opacity="{}" d="{}"/>)",
                     few ? 4.5 : 3, std::max(kOpacities[shade], few ? 0.6 : 0), paths[shade]);
  }
}

void Chart::bars(std::span<const double> heights) {
  const double width = (right_ - left_) / static_cast<double>(heights.size());
  const double base = y_at(y_.fraction(0));
  Html path;
  for (double x = left_; const double height : heights) {
    // At least a pixel high, so that an outlier shows.
    const double top = std::min(y_at(y_.fraction(height)), base - 1);
    if (height > 0)
      path += markup("M{:.1f} {:.1f}V{:.1f}h{:.1f}V{:.1f}z", x, base, top, width - 1, base);
    x += width;
  }
  marks_ += markup(R"(<path class="bars" d="{}"/>)", path);
}

Html Chart::axes() const {
  Html grid;
  Html labels;
  const double label_room = widest_label(x_.ticks(kMostTicks)) + 12;
  for (const auto& tick :
       x_.ticks(std::clamp(static_cast<int>((right_ - left_) / label_room), 2, kMostTicks))) {
    const double x = x_at(x_.fraction(tick.value));
    grid += markup("M{:.1f} {}V{}", x, kTop, bottom_);
    const double half = widest_label({tick}) / 2;
    labels += markup(R"(<text class="middle" x="{:.1f}" y="{}">{}</text>)",
                     std::min(x, width_ - half), bottom_ + 15, tick.label);
  }
  for (const Axis::Tick& tick : y_.ticks(kMostTicks)) {
    const double y = y_at(y_.fraction(tick.value));
    grid += markup("M{} {:.1f}H{}", left_, y, right_);
    labels +=
        markup(R"(<text class="end" x="{}" y="{:.1f}">{}</text>)", left_ - 6, y + 4, tick.label);
  }
  labels +=
      markup(R"(<text class="middle" x="{}" y="{}">{}</text>)", x_at(0.5), height_ - 5, x_.title());
  labels +=
      markup(R"svg(<text class="middle" transform="translate(11 {}) rotate(-90)">{}</text>)svg",
             y_at(0.5), y_.title());
  return markup(R"(<path class="grid" d="{}"/><path class="frame" d="M{} {}V{}H{}"/>{})", grid,
                left_, kTop, bottom_, right_, labels);
}

Html Chart::svg() const {
  return markup(
      "<svg viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"{} against {}\">{}\n{}</svg>\n", width_,
      height_, y_.title(), x_.title(), axes(), marks_);
}

}  // namespace mlp::report
