#include "table/dataset/ranges.hpp"

#include <algorithm>

#include "table/dataset/stored_layout.hpp"
#include "table/fail.hpp"

namespace mlp::table {
namespace {

struct Range {
  double lowest = NAN;  // for categories, and before any training
  double highest = NAN;

  // A little extrapolation is usual.
  [[nodiscard]] bool excludes(const ColumnProfile& column) const {
    const double margin = (highest - lowest) / 10 + std::abs(highest) * 1e-6;
    return column.lower_quartile < lowest - margin || column.upper_quartile > highest + margin ||
           (column.text && lowest <= highest);
  }
};

std::vector<Range> training_ranges(const mlp_model* model) {
  const Index inputs = mlp_model_inputs(model);
  std::vector<double> lowest(inputs);
  std::vector<double> highest(inputs);
  client::check(mlp_model_get_input_range(model, lowest.data(), highest.data(), inputs));
  std::vector<Range> ranges;
  for (Index input = 0; input < inputs;) {
    const Index categories = mlp_schema_categories(mlp_model_schema(model), std::ssize(ranges));
    ranges.push_back(categories <= 0 && lowest[input] <= highest[input]
                         ? Range{lowest[input], highest[input]}
                         : Range());
    input += std::max<Index>(1, categories);
  }
  return ranges;
}

}  // namespace

void check_ranges(const mlp_model* model, const Source& source, const Positions& features) {
  const std::vector<Range> ranges = training_ranges(model);
  const auto misfits_at = [&](const Positions& positions) {
    Positions found;
    for (Index at = 0; at < std::ssize(positions); ++at) {
      if (ranges[at].excludes(source.profiles[positions[at]])) found.push_back(at);
    }
    return found;
  };
  const Positions misfits = misfits_at(features);
  // Among many features, a few outliers say nothing about the order. An index comes first.
  if (misfits.empty() || (misfits.size() * 5 < features.size() && misfits[0] > 0)) return;
  const auto ask = [&](const std::string& choices) {
    const Index position = features[misfits[0]];
    const ColumnProfile& profile = source.profiles[position];
    fail(MLP_ERROR_ARGUMENT,
         "{} has no names to go by, and its columns may be out of place: column {} has {}, where "
         "feature {} had {:g} to {:g} in training. Say which columns are the features, in the "
         "model's order: {}",
         source.path, position + 1,
         profile.text ? "text"
                      : fmt::format("values of {:g} to {:g}", profile.lower_quartile,
                                    profile.upper_quartile),
         misfits[0] + 1, ranges[misfits[0]].lowest, ranges[misfits[0]].highest, choices);
  };
  const std::string as_they_are =
      "--features " + position_list(features) + " takes them as they are";
  for (const Index shift : {1, -1}) {
    Positions shifted = features;
    for (Index& position : shifted) position += shift;
    const auto [first, last] = std::minmax_element(shifted.begin(), shifted.end());
    if (*first >= 0 && *last < source.width() && 2 * misfits_at(shifted).size() < misfits.size())
      ask("--features " + position_list(shifted) + " fits, and " + as_they_are);
  }
  // Columns in another order lie in each other's ranges. Mere extrapolation need not.
  const std::span some = std::span(misfits).first(std::min<std::size_t>(misfits.size(), 100));
  const auto fits_another = [&](Index at) {
    const ColumnProfile& profile = source.profiles[features[at]];
    return std::any_of(ranges.begin(), ranges.end(), [&](const Range& other) {
      return other.lowest <= other.highest && !other.excludes(profile);
    });
  };
  if (misfits.size() * 5 >= features.size() &&
      std::count_if(some.begin(), some.end(), fits_another) >= 2)
    ask(as_they_are);
}

}  // namespace mlp::table
