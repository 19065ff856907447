#include "train/metrics.hpp"

#include <mlp/predict.h>

#include <cmath>

#include "engine/inference.hpp"

namespace mlp::train {
namespace {

double ratio(double part, double whole) {
  return whole == 0 ? std::numeric_limits<double>::quiet_NaN() : part / whole;
}
double ratio(Index part, Index whole) {
  return ratio(static_cast<double>(part), static_cast<double>(whole));
}

}  // namespace

Metrics::Metrics(const Model& model, const Dataset& dataset, Index threads)
    : task_(model.task()), tallies_(std::max(model.classes(), model.topology.outputs())) {
  if (dataset.rows.count == 0) fail(MLP_ERROR_DATA, "the dataset has no rows");
  const Binding binding = bind(shape_of(model), Shape::of(dataset));
  const Index outputs = model.topology.outputs();
  const bool classifies = model.classes() > 0;
  // Rows go through in runs, so that their predictions take little memory.
  const Index run =
      std::min(dataset.rows.count, std::max<Index>(1024, (Index{1} << 18U) / outputs));
  std::vector<double> values(classifies ? 0 : run * outputs);
  std::vector<std::int32_t> classes(run);
  std::vector<double> targets(outputs);
  std::vector<RowNumber> predicted;

  const auto add_run = [&](const engine::Feed& feed) {
    double loss = 0;
    engine::Predictions to{{}, nullptr, &loss};
    if (classifies) {
      to.classes = classes.data();
    } else {
      to.values = {values.data(), MLP_FLOAT64, outputs, outputs};
    }
    const Index nan_rows = engine::predict(feed, to, threads);
    skipped_ += nan_rows;
    predicted.clear();
    for (Index row = 0; row < feed.rows.count; ++row) {
      if (classifies ? classes[row] < 0 : std::isnan(values[row * outputs])) continue;
      predicted.push_back(static_cast<RowNumber>(row));
      ++rows_;
      if (classifies) {
        add_class(feed.class_of(row), classes[row]);
        continue;
      }
      for (Index output = 0; output < outputs; ++output) targets[output] = feed.target(row, output);
      add_outputs(targets.data(), &values[row * outputs], engine::decision_threshold(model));
    }
    loss_sum_ += nan_rows == 0
                     ? loss
                     : engine::sum_losses(feed, Selection::of(predicted), model.parameters.data(),
                                          engine::objective_of(model, false), threads);
  };
  dataset.for_each_piece({0, dataset.rows.count}, [&](const Rows& piece, Index first) {
    check_answers({model, dataset.schema, binding, piece, first});
    for (Index row = 0; row < piece.count; row += run)
      add_run({model, binding, piece.slice(Range{0, piece.count}.chunk(row, run))});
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
  const double share = 1 / static_cast<double>(rows_);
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
    tally.squared_error += (output - target) * (output - target);
    tally.absolute_error += std::abs(output - target);
    // Welford's update, which a large mean does not disturb.
    const double distance = target - tally.mean;
    tally.mean += distance * share;
    tally.spread += distance * (target - tally.mean);
  }
  right_rows_ += all_right ? 1 : 0;
}

double Metrics::figure(std::string_view name, const Tally& tally) const {
  const auto rows = static_cast<double>(rows_);
  if (task_ == Task::regression) {
    if (name == "rmse") return std::sqrt(ratio(tally.squared_error, rows));
    if (name == "mae") return ratio(tally.absolute_error, rows);
    if (name == "r2") return 1 - ratio(tally.squared_error, tally.spread);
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
  for (const Tally& tally : tallies_) {
    const double value = figure(name, tally);
    if (task_ == Task::regression ? std::isnan(value) : tally.actual + tally.predicted == 0)
      continue;
    sum += std::isnan(value) ? 0 : value;
    ++count;
  }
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
