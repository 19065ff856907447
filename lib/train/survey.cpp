#include "train/survey.hpp"

#include <cmath>

#include "kernels/gather.hpp"

namespace mlp::train {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

enum class Side { inputs, targets };

// This process's moments. Throws at the first feature that is not finite.
kernels::Moments find_moments(const Subset& subset, Side side, Index width) {
  const Index size = padded(width);
  kernels::Moments moments{{},
                           Buffer<double>(size),
                           Buffer<double>(size),
                           Buffer<double>(size, kInfinity),
                           Buffer<double>(size, -kInfinity)};
  const ColumnMap& map =
      side == Side::inputs ? subset.binding().features : subset.binding().targets;
  std::vector<double> scratch(map.is_direct() ? 0 : engine::kEncodedRows * width);
  subset.for_each_piece([&](const engine::Feed& feed, const Selection& members, Index first) {
    const ArrayView& from = side == Side::inputs ? feed.rows.features : feed.rows.targets;
    engine::for_each_encoded(map, from, members, scratch.data(),
                             [&](const ArrayView& array, const Selection& rows, Index /*at*/) {
                               if (moments.shift.empty() && rows.size() > 0) {
                                 moments.shift.resize(size);
                                 for (Index column = 0; column < width; ++column)
                                   moments.shift[column] = array.at(rows[0], column);
                               }
                               kernels::add_moments(array, rows, moments);
                             });
    for (Index column = 0; column < width; ++column) {
      if (std::isfinite(moments.squares[column])) continue;
      check_features(subset.bound(feed.rows, first));
      fail(MLP_ERROR_DATA, side == Side::inputs ? "input " : "target ", column,
           " has values too large to work with");
    }
  });
  moments.shift.resize(size);
  return moments;
}

Statistics survey(const Subset& subset, Side side, Index width, const Group& group) {
  const kernels::Moments moments = find_moments(subset, side, width);
  const auto count = static_cast<double>(std::max<Index>(1, subset.count()));
  const double share = static_cast<double>(subset.count()) / static_cast<double>(subset.total);
  const auto local_mean = [&](Index i) { return moments.shift[i] + moments.sum[i] / count; };
  const auto combined = [&](mlp_reduction reduction, const auto& local) {
    std::vector<double> values(width);
    for (Index i = 0; i < width; ++i) values[i] = local(i);
    group.reduce(values, reduction);
    return values;
  };

  Statistics all;
  all.mean = combined(MLP_SUM, [&](Index i) { return share * local_mean(i); });
  all.deviation = combined(MLP_SUM, [&](Index i) {
    const double within = moments.squares[i] / count - std::pow(moments.sum[i] / count, 2);
    return share * (std::max(0.0, within) + std::pow(local_mean(i) - all.mean[i], 2));
  });
  all.maximum = combined(MLP_MAX, [&](Index i) { return moments.maximum[i]; });
  all.minimum = combined(MLP_MAX, [&](Index i) { return -moments.minimum[i]; });
  for (double& value : all.deviation) value = std::sqrt(value);
  for (double& value : all.minimum) value = -value;
  return all;
}

// Whether a column varies by more than the rounding of its values.
bool varies(const Statistics& all, Index i) {
  return all.maximum[i] - all.minimum[i] > 1e-15 * std::abs(all.mean[i]) &&
         all.deviation[i] > 1e-300;
}

// Whether a column holds only 0 and 1: nothing else in that range has so much variance.
bool is_indicator(const Statistics& all, Index i) {
  return all.minimum[i] >= 0 && all.maximum[i] <= 1 &&
         std::pow(all.deviation[i], 2) >= all.mean[i] * (1 - all.mean[i]) * (1 - 1e-9);
}

// With `keeps_indicators`, one-hot and other 0/1 columns stay as they are: scaled, a rare category
// would become an outlier and its zeros could not be skipped.
Scaling make_scaling(ScaleMethod method, const Statistics& all, bool keeps_indicators,
                     const char* what) {
  const Index width = std::ssize(all.mean);
  std::vector<double> offset(width, 0.0);
  std::vector<double> scale(width, method == ScaleMethod::byte ? 255.0 : 1.0);
  for (Index i = 0; i < width; ++i) {
    if (method == ScaleMethod::none || method == ScaleMethod::byte) {
      if (std::max(-all.minimum[i], all.maximum[i]) <= std::numeric_limits<float>::max()) continue;
      fail(MLP_ERROR_DATA, what, i, " has values too large for float32: use standard scaling");
    }
    if (!varies(all, i)) {
      offset[i] = all.minimum[i];
    } else if (method == ScaleMethod::minmax) {
      offset[i] = all.minimum[i];
      scale[i] = all.maximum[i] - all.minimum[i];
    } else if (!keeps_indicators || !is_indicator(all, i)) {
      offset[i] = all.mean[i];
      scale[i] = all.deviation[i];
    }
  }
  return {std::move(offset), std::move(scale)};
}

ScaleMethod usual_input_scaling(const Subset& training, const Statistics& inputs,
                                const Group& group) {
  constexpr Index kLeastPixels = 64;
  const bool bytes = group.max(training.dataset().rows.features.type == MLP_UINT8 ? 0 : 1) == 0;
  // Most columns of an image get bright somewhere; those of a table of small counts do not.
  const auto bright = std::count_if(inputs.maximum.begin(), inputs.maximum.end(),
                                    [](double value) { return value > 127; });
  const Index width = std::ssize(inputs.maximum);
  return bytes && width >= kLeastPixels && 2 * bright > width ? ScaleMethod::byte
                                                              : ScaleMethod::standard;
}

// An input that never varied teaches its weights nothing, so their random start must not be left to
// act when it does vary.
void silence_constant_inputs(Model& model, const Statistics& inputs) {
  const Layer& layer = model.topology.layers().front();
  for (Index input = 0; input < layer.inputs; ++input) {
    for (Index output = 0; !varies(inputs, input) && output < layer.outputs; ++output) {
      *layer.weights(model.parameters.data(), input, output).data = 0;
    }
  }
}

}  // namespace

void fit_fills(Model& model, const Subset& training, const Group& group) {
  const std::vector<ColumnMap::Entry>& entries = training.binding().features.entries();
  // A numeric column's tally is its sum and count; a categorical one's, the count of each category.
  std::vector<std::pair<Index, Index>> columns;  // with where each one's tally starts
  Index size = 0;
  for (Index column = 0; column < std::ssize(entries); ++column) {
    if (!entries[column].has_gaps || !std::isnan(entries[column].fill)) continue;
    columns.emplace_back(column, size);
    size += entries[column].inputs + 1;
  }
  if (columns.empty()) return;

  std::vector<double> tallies(size);
  training.for_each_piece([&](const engine::Feed& feed, const Selection& rows, Index /*first*/) {
    for (Index i = 0; i < rows.size(); ++i) {
      for (const auto& [column, at] : columns) {
        const ColumnMap::Entry& entry = entries[column];
        const double value = entry.translate(feed.rows.features.at(rows[i], entry.column));
        if (!std::isfinite(value)) continue;
        if (entry.categories.empty()) tallies[at] += value;
        tallies[at + (entry.categories.empty() ? 1 : static_cast<Index>(value))] += 1;
      }
    }
  });
  group.reduce(tallies, MLP_SUM);
  for (const auto& [column, at] : columns) {
    const double* const tally = &tallies[at];
    Column& filled = model.schema.columns[column];
    filled.fill =
        filled.categories.empty()
            ? tally[0] / std::max(1.0, tally[1])
            : static_cast<double>(std::max_element(tally, tally + filled.inputs()) - tally);
  }
}

Statistics survey_inputs(const Model& model, const Subset& subset, const Group& group) {
  return survey(subset, Side::inputs, model.topology.inputs(), group);
}

double distance_between(const Statistics& some, const Statistics& all) {
  double distance = 0;
  for (Index i = 0; i < std::ssize(all.mean); ++i) {
    if (varies(all, i))
      distance = std::hypot(distance, (some.mean[i] - all.mean[i]) / all.deviation[i]);
  }
  return distance;
}

void fit_scaling(Model& model, const Subset& training, const Statistics& inputs,
                 const Group& group) {
  Settings& settings = model.settings;
  // Any other output activation says what range the targets have already.
  const bool linear =
      model.task() == Task::regression && settings.output_activation == Activation{};
  const ScaleMethod target_method =
      settings.target_scale.value_or(linear ? ScaleMethod::standard : ScaleMethod::none);
  Scaling output_scaling = model.output_scaling;
  if (!model.scaling_is_final[MLP_OUTPUTS] && model.task() == Task::regression) {
    output_scaling = make_scaling(target_method,
                                  survey(training, Side::targets, model.topology.outputs(), group),
                                  false, "target ");
  }
  if (!model.scaling_is_final[MLP_INPUTS]) {
    const ScaleMethod method =
        settings.scale ? *settings.scale : usual_input_scaling(training, inputs, group);
    model.input_scaling = make_scaling(method, inputs, true, "input ");
    if (method == ScaleMethod::standard || method == ScaleMethod::minmax)
      silence_constant_inputs(model, inputs);
    settings.scale = method;
  }
  if (!model.scaling_is_final[MLP_OUTPUTS]) settings.target_scale = target_method;
  model.output_scaling = std::move(output_scaling);
  model.scaling_is_final = {true, true};
  for (Index i = 0; i < model.topology.inputs(); ++i) {
    model.input_minimum[i] = std::min(model.input_minimum[i], inputs.minimum[i]);
    model.input_maximum[i] = std::max(model.input_maximum[i], inputs.maximum[i]);
  }
}

std::vector<double> class_weights(const Model& model, const Subset& training, const Group& group) {
  if (!model.settings.class_weights.balanced) return model.settings.class_weights.given;
  const std::vector<Index> counts = check_and_count(training, model.classes());
  std::vector<double> weights(counts.begin(), counts.end());
  group.reduce(weights, MLP_SUM);
  const double even = static_cast<double>(training.total) / static_cast<double>(model.classes());
  for (double& weight : weights) weight = weight > 0 ? even / weight : 1;
  return weights;
}

void normalise_weights(Subset& subset, std::vector<double> class_weights, const Group& group) {
  subset.weighting = {std::move(class_weights), 1};
  const bool weighted = subset.feed(subset.dataset().rows).is_weighted();
  double sum = weighted ? 0 : static_cast<double>(subset.count());
  if (weighted) {
    subset.for_each_piece([&](const engine::Feed& feed, const Selection& rows, Index /*first*/) {
      for (Index i = 0; i < rows.size(); ++i) sum += feed.weight_of(rows[i]);
    });
  }
  sum = group.sum(sum);
  if (sum == 0)
    fail(MLP_ERROR_DATA, "all ", subset.total, " training or validation rows have a weight of 0");
  subset.weighting.factor = static_cast<double>(subset.total) / sum;
}

}  // namespace mlp::train
