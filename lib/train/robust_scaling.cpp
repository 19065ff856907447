#include "train/robust_scaling.hpp"

#include <cmath>
#include <numeric>

#include "train/sample.hpp"
#include "train/statistics.hpp"

namespace mlp::train {
namespace {

double quantile(std::vector<double>& values, double fraction) {
  const auto at =
      values.begin() + static_cast<Index>(fraction * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

// The distances from `centre` that are not 0.
std::vector<double> distances(const std::vector<double>& values, double centre) {
  std::vector<double> sizes;
  sizes.reserve(values.size());
  for (const double value : values) {
    if (value != centre) sizes.push_back(std::abs(value - centre));
  }
  return sizes;
}

// With three digits, which read well in a checkpoint.
double rounded(double value) { return parse_real(to_text_with_digits(value, 3)); }

// asinh is a logarithm far from its centre and linear near it, and no value is outside its domain.
Treatment with_asinh(double centre, double width) {
  if (!std::isnormal(width)) return {};
  return {{MLP_TRANSFORM_ASINH, 0, centre, rounded(width)}};
}

// A few neighbouring float32 numbers, or the last digits of a float64 sum.
bool is_rounding_noise(std::vector<double> values, double range, double mean) {
  const double relative = range / std::abs(mean);
  if (relative < 1e-13) return true;
  if (relative < 2e-8 || relative > 5e-7) return false;
  std::sort(values.begin(), values.end());
  return std::unique(values.begin(), values.end()) - values.begin() <= 5 && values.size() >= 20;
}

Treatment treatment_of(std::vector<double>& values, mlp_side side, const Statistics& all,
                       Index column) {
  const double low = all.minimum[column];
  const double high = all.maximum[column];
  const bool is_input = side == MLP_INPUTS;
  if (is_input && is_rounding_noise(values, high - low, all.mean[column])) return {{}, true};
  const double median = quantile(values, 0.5);
  std::vector<double> deviations = distances(values, median);
  const double reach = std::max(high - median, median - low);
  const bool is_rare = 20 * deviations.size() < values.size();
  if (is_rare)
    return {{},
            false,
            is_input ? (deviations.empty() ? reach : std::max(reach / 4, quantile(deviations, 0.5)))
                     : 0};

  // Over decades. A target's transform changes what the loss means, so it takes more: most of its
  // values must be lost beside its mean size.
  std::vector<double> sizes = distances(values, 0);
  if (sizes.size() >= 20 && 2 * sizes.size() > values.size()) {
    const double mean_size =
        std::accumulate(sizes.begin(), sizes.end(), 0.0) / static_cast<double>(sizes.size());
    const double small = quantile(sizes, 0.1);
    const double middle = quantile(sizes, 0.5);
    if (quantile(sizes, 0.9) > 300 * small && middle < (is_input ? 0.2 : 0.01) * mean_size) {
      const double smallest = std::max(low > 0 ? low : -high, small * small / middle);
      return with_asinh(0, low > 0 || high < 0 ? smallest / 100 : small);
    }
  }

  // Heavy tails, or a few wild values. For normal values, `spread` is the standard deviation.
  const double spread = 1.48 * quantile(deviations, 0.5);
  if (is_input) return reach > 8 * spread ? with_asinh(median, 3 * spread) : Treatment{};
  const double bulk = std::max(quantile(deviations, 0.98), spread);
  return deviations.size() >= 100 && all.deviation[column] > 3 * bulk ? with_asinh(median, 3 * bulk)
                                                                      : Treatment{};
}

}  // namespace

std::vector<Treatment> robust_treatments(const Subset& rows, mlp_side side, const Statistics& all,
                                         const Group& group) {
  constexpr Index kMostRows = 2000;
  constexpr Index kMostValues = Index{1} << 21U;
  Sample sample;
  // Not within a stream's memory budget: the scaling must be the same as for rows in memory.
  const Network& network = rows.network();
  const Index width =
      network.inputs() + network.outputs() + group.max(rows.dataset().rows.derivatives.columns);
  sample.add(rows, std::clamp<Index>(kMostValues / width, 1, kMostRows), 0, group);
  const ArrayView array = side == MLP_INPUTS ? sample.rows().features : sample.rows().targets;
  std::vector<Treatment> treatments(array.columns);
  std::vector<double> values(sample.count());
  for (Index column = 0; column < array.columns; ++column) {
    if (!varies(all, column) || is_indicator(all, column)) continue;
    for (Index row = 0; row < sample.count(); ++row) values[row] = array.row<double>(row)[column];
    treatments[column] = treatment_of(values, side, all, column);
  }
  return treatments;
}

}  // namespace mlp::train
