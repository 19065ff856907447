#include "report/axis.hpp"

#include <algorithm>
#include <cmath>

namespace mlp::report {
namespace {

// With the digits that tell it from a neighbour `step` away.
std::string tick_label(double value, double step) {
  if (value == 0) return "0";
  const auto magnitude = [](double number) {
    return static_cast<int>(std::floor(std::log10(std::abs(number)) + 1e-9));
  };
  if (step >= 1e6 || std::abs(value) < 1e-4) {
    return fmt::format("{:.{}e}", value, std::max(0, magnitude(value) - magnitude(step)));
  }
  if (step >= 1 && std::abs(value) < 1e18) return grouped(std::llround(value));
  return fmt::format("{:.{}f}", value, std::max(0, -magnitude(step)));
}

}  // namespace

void Range::include(double value) {
  if (!std::isfinite(value)) return;
  low = std::min(low, value);
  high = std::max(high, value);
}

Axis::Axis(std::string title, Range range, Kind kind) : title_(std::move(title)), kind_(kind) {
  constexpr double kHuge = 1e300;  // so that the span does not overflow
  if (range.low > range.high) range = {1, 1};
  if (kind == Kind::logarithmic) range = {std::log10(range.low), std::log10(range.high)};
  range = {std::clamp(range.low, -kHuge, kHuge), std::clamp(range.high, -kHuge, kHuge)};
  double room = 0.04 * (range.high - range.low);
  if (room <= 1e-14 * std::abs(range.high) || room < 1 / kHuge) {
    room = std::abs(range.high) < 1 / kHuge ? 1 : 0.5 * std::abs(range.high);
  }
  low_ = range.low - room;
  high_ = range.high + room;
  // Labels for 1e9 +/- 1 would be too long to fit, so they count from a round number.
  if (kind == Kind::linear && std::abs(low_) > 1e4 * (high_ - low_)) {
    const double unit = std::pow(10, std::ceil(std::log10(high_ - low_)) + 1);
    base_ = std::round(low_ / unit) * unit;
    title_ += fmt::format(" {} {}", base_ > 0 ? "−" : "+",
                          tick_label(std::abs(base_), std::min(unit, 1e5)));
  }
}

double Axis::fraction(double value) const {
  const double place = kind_ == Kind::logarithmic ? std::log10(value) : value;
  return std::clamp((place - low_) / (high_ - low_), 0.0, 1.0);
}

std::vector<Axis::Tick> Axis::ticks(int most) const {
  if (kind_ == Kind::logarithmic) return decade_ticks(most);
  const double low = low_ - base_;
  const double high = high_ - base_;
  double power = std::pow(10, std::floor(std::log10((high - low) / most)));
  if (kind_ == Kind::whole_numbers) power = std::max(power, 1.0);
  std::vector<Tick> result;
  for (const double factor : {1, 2, 5, 10, 20}) {
    const double step = factor * power;
    result.clear();
    for (auto count = std::llround(std::ceil(low / step));
         count <= std::llround(std::floor(high / step)); ++count) {
      const double value = static_cast<double>(count) * step;
      result.push_back({base_ + value, tick_label(value, step)});
    }
    if (std::ssize(result) <= most) break;
  }
  return result;
}

std::vector<Axis::Tick> Axis::decade_ticks(int most) const {
  const double decades = high_ - low_;
  const auto every = static_cast<int>(std::ceil(decades / most));
  std::vector<Tick> result;
  for (auto power = static_cast<int>(std::floor(low_)); power <= high_; ++power) {
    for (const double factor : {1, 2, 5}) {
      const double place = power + std::log10(factor);
      if (place < low_ || place > high_ || power % every != 0) continue;
      if (factor > 1 && 3 * decades > most + 1) continue;
      const double value = factor * std::pow(10, power);
      result.push_back({value, tick_label(value, value)});
    }
  }
  return result;
}

}  // namespace mlp::report
