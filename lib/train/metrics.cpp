#include "train/metrics.hpp"

#include <mlp/predict.h>

#include <cmath>

#include "engine/engine.hpp"
#include "network/checks.hpp"

namespace mlp::train {
namespace {

double ratio(double part, double whole) {
  return whole == 0 ? std::numeric_limits<double>::quiet_NaN() : part / whole;
}
double ratio(Index part, Index whole) {
  return ratio(static_cast<double>(part), static_cast<double>(whole));
}

double median(std::vector<float> values) {
  if (values.empty()) return ratio(0.0, 0.0);
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return values.size() % 2 == 1 ? *middle
                                : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

}  // namespace

void Metrics::Errors::add(double target, double predicted) {
  squared += (predicted - target) * (predicted - target);
  // Welford's update, which a large mean does not disturb.
  const double distance = target - mean;
  mean += distance / ++count;
  spread += distance * (target - mean);
}

Metrics::Metrics(const Model& model, const Dataset& dataset, Index threads)
    : task_(model.network.task),
      tallies_(std::max(model.network.classes(), model.network.outputs())) {
  if (dataset.rows.count == 0) fail(MLP_ERROR_DATA, "the dataset has no rows");
  const Network& network = model.network;
  const Binding binding = bind(shape_of(network), Shape::of(dataset));
  const engine::Engine& engine = engine::engine_for(network.precision());
  const engine::Execution execution{threads, model.settings().engine};
  Objective objective = objective_of(model.settings(), network, false);
  objective.derivative_weight = 0;
  const Index outputs = network.outputs();
  const bool classifies = network.classes() > 0;
  const Index entries =
      dataset.rows.derivatives.columns > 0 && !classifies ? outputs * network.inputs() : 0;
  sample_step_ = ceil_div(dataset.rows.count, std::max<Index>(1001, (Index{1} << 22U) / outputs));
  // Rows go through in runs, so that their predictions take little memory.
  const Index run =
      std::min(dataset.rows.count,
               std::max<Index>(entries > 0 ? 64 : 1024, (Index{1} << 18U) / (outputs + entries)));
  std::vector<double> values(classifies ? 0 : run * outputs);
  std::vector<double> jacobians(run * entries);
  std::vector<std::int32_t> classes(run);
  std::vector<double> targets(outputs);
  std::vector<RowNumber> predicted;

  const auto add_run = [&](const BatchSource& source) {
    double loss = 0;
    engine::Predictions to{{}, nullptr, model.decision_threshold(), {}, &objective, &loss};
    if (classifies) {
      to.classes = classes.data();
    } else {
      to.values = {values.data(), MLP_FLOAT64, outputs, outputs};
    }
    const Index nan_rows = engine.predict(source, to, execution);
    if (entries > 0)
      engine.differentiate(
          source, {MLP_FLOAT64, {}, {jacobians.data(), MLP_FLOAT64, entries, entries}}, execution);
    skipped_ += nan_rows;
    predicted.clear();
    for (Index row = 0; row < source.rows.count; ++row) {
      if (classifies ? classes[row] < 0 : std::isnan(values[row * outputs])) continue;
      predicted.push_back(static_cast<RowNumber>(row));
      ++rows_;
      if (classifies) {
        add_class(source.class_of(row), classes[row]);
        continue;
      }
      for (Index output = 0; output < outputs; ++output)
        targets[output] = source.target(row, output);
      add_outputs(targets.data(), &values[row * outputs], to.decision_threshold);
      if (entries > 0) add_derivatives(source, row, &jacobians[row * entries]);
    }
    loss_sum_ += nan_rows == 0 ? loss
                               : engine.sum_losses(source, Selection::of(predicted),
                                                   network.parameters, objective, execution);
  };
  dataset.for_each_piece({0, dataset.rows.count}, [&](const Rows& piece, Index first) {
    check_answers({{network, binding, piece}, dataset.schema, first}, model.loss());
    for (Index row = 0; row < piece.count; row += run)
      add_run({network, binding, piece.slice(Range{0, piece.count}.chunk(row, run))});
  });
}

void Metrics::add_class(Index actual, Index predicted) {
  ++tallies_[actual].actual;
  ++tallies_[predicted].predicted;
  if (actual == predicted) {
    ++tallies_[actual].hits;
    ++right_rows_;
  } else {
    ++mistakes_[{actual, predicted}];
  }
}

void Metrics::add_outputs(const double* targets, const double* outputs, double threshold) {
  const bool is_sampled = rows_ % sample_step_ == 0;
  bool all_right = true;
  for (Tally& tally : tallies_) {
    const double target = *targets++;
    const double output = *outputs++;
    const bool actual = target > 0.5;
    const bool predicted = output > threshold;
    tally.actual += actual ? 1 : 0;
    tally.predicted += predicted ? 1 : 0;
    tally.hits += actual && predicted ? 1 : 0;
    all_right &= actual == predicted;
    tally.values.add(target, output);
    const double error = std::abs(output - target);
    tally.absolute_error += error;
    tally.largest_error = std::max(tally.largest_error, error);
    if (target == 0 || task_ != Task::regression) continue;
    const double size = std::abs(target);
    tally.largest_relative_error = std::max(tally.largest_relative_error, error / size);
    tally.smallest_target = std::min(tally.smallest_target, size);
    tally.largest_target = std::max(tally.largest_target, size);
    if (is_sampled) tally.relative_errors.push_back(static_cast<float>(error / size));
  }
  right_rows_ += all_right ? 1 : 0;
}

void Metrics::add_derivatives(const BatchSource& source, Index row, const double* jacobian) {
  const Index inputs = source.network.inputs();
  for (Index output = 0; Tally & tally : tallies_) {
    tally.derivatives.resize(inputs);
    for (Index input = 0; input < inputs; ++input, ++jacobian) {
      const double known = source.derivative(row, output, input);
      if (!std::isnan(known) && !std::isnan(*jacobian))
        tally.derivatives[input].add(known, *jacobian);
    }
    ++output;
  }
}

double Metrics::figure(std::string_view name, const Tally& tally) const {
  const auto rows = static_cast<double>(rows_);
  if (task_ == Task::regression) {
    const double unless_all_zero = tally.largest_target > 0 ? 1 : ratio(0.0, 0.0);
    if (name == "rmse") return std::sqrt(ratio(tally.values.squared, rows));
    if (name == "mae") return ratio(tally.absolute_error, rows);
    if (name == "r2") return 1 - ratio(tally.values.squared, tally.values.spread);
    if (name == "max_error") return tally.largest_error * ratio(rows, rows);
    if (name == "max_relative_error") return tally.largest_relative_error * unless_all_zero;
    if (name == "median_relative_error") return median(tally.relative_errors);
    if (name == "decades")
      return (std::log10(tally.largest_target) - std::log10(tally.smallest_target)) *
             unless_all_zero;
    // Each input has its own unit, so R2 is a mean over the inputs.
    double count = 0, squared = 0, r2 = 0, inputs = 0;
    for (const Errors& errors : tally.derivatives) {
      count += errors.count;
      squared += errors.squared;
      r2 += errors.spread > 0 ? 1 - errors.squared / errors.spread : 0;
      inputs += errors.spread > 0 ? 1 : 0;
    }
    if (name == "derivative_rmse") return std::sqrt(ratio(squared, count));
    if (name == "derivative_r2") return ratio(r2, inputs);
  } else {
    if (name == "precision") return ratio(tally.hits, tally.predicted);
    if (name == "recall") return ratio(tally.hits, tally.actual);
    if (name == "f1") return ratio(2 * tally.hits, tally.predicted + tally.actual);
    if (name == "support") return static_cast<double>(tally.actual);
  }
  fail(MLP_ERROR_ARGUMENT, "a ", name_of(task_), " model has no figure '", name, "' at this index");
}

double Metrics::get(std::string_view name, Index index) const {
  if (index < MLP_OVERALL || index >= std::ssize(tallies_)) {
    fail(MLP_ERROR_ARGUMENT, "there is no class or output ", index, ": there are ",
         tallies_.size());
  }
  if (index != MLP_OVERALL) return figure(name, tallies_[index]);
  if (name == "rows") return static_cast<double>(rows_);
  if (name == "skipped_rows") return static_cast<double>(skipped_);
  if (name == "loss") return ratio(loss_sum_, static_cast<double>(rows_));
  if (name == "accuracy" && task_ != Task::regression) return ratio(right_rows_, rows_);

  // A class that occurs but is never predicted, or the reverse, counts as 0.
  double sum = 0;
  double count = 0;
  double largest = 0;
  for (const Tally& tally : tallies_) {
    const double value = figure(name, tally);
    if (task_ == Task::regression ? std::isnan(value) : tally.actual + tally.predicted == 0)
      continue;
    sum += std::isnan(value) ? 0 : value;
    largest = std::max(largest, value);
    ++count;
  }
  if (name.ends_with("_error") || name == "decades") return largest * ratio(count, count);
  return name == "support" ? sum : ratio(sum, count);
}

void Metrics::confusion(std::int64_t* counts, Index classes) const {
  if (task_ != Task::binary && task_ != Task::multiclass) {
    fail(MLP_ERROR_ARGUMENT, "a ", name_of(task_), " model has no confusion matrix");
  }
  if (classes != std::ssize(tallies_)) {
    fail(MLP_ERROR_ARGUMENT, "the call gives ", classes, " classes, but the model has ",
         tallies_.size());
  }
  std::fill_n(counts, classes * classes, 0);
  for (Index index = 0; index < classes; ++index)
    counts[index * classes + index] = tallies_[index].hits;
  for (const auto& [pair, count] : mistakes_) counts[pair.first * classes + pair.second] = count;
}

}  // namespace mlp::train
