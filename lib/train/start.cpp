// Starting and resuming a run: its rows, its checks and its scaling.
#include "train/defaults.hpp"
#include "train/fit_scaling.hpp"
#include "train/run.hpp"
#include "train/statistics.hpp"

namespace mlp::train {
namespace {

void check_has_rows(Subset& subset, const Group& group, const char* what) {
  subset.total = group.sum(subset.count());
  if (subset.total > 0) return;
  fail(MLP_ERROR_DATA, "there are no ", what, " rows",
       subset.dataset().rows.count > 0 ? ": all have a weight of 0" : "");
}

// Runs `work`, and says that any error of it is about the validation rows if they `are_given`.
void about_validation(bool are_given, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (!are_given || error.status() == MLP_ERROR_GROUP) throw;
    fail(error.status(), "validation data: ", error.what());
  }
}

}  // namespace

// A model that was made from sizes alone takes the names of its first dataset.
void Trainer::adopt_names(const Dataset& dataset) {
  const Schema& own = network().schema;
  if (!own.columns.empty() || !own.targets.empty() || !own.classes.empty()) return;
  const Rows& rows = dataset.rows;
  const bool fits = dataset.schema.inputs(rows.features.columns) == network().inputs() &&
                    rows.classes == network().classes() &&
                    (rows.classes > 0 || rows.targets.columns == network().outputs());
  if (fits) network().set_schema(dataset.schema);
}

RunData Trainer::choose_rows(const Dataset& dataset, const Dataset* validation) {
  Subset all = rows_that_count(network(), dataset);
  const std::vector<Index> counts = check_and_count(all, *settings().loss);
  std::optional<Subset> given;
  about_validation(true, [&] {
    if (validation != nullptr)
      check_and_count(given.emplace(rows_that_count(network(), *validation)), *settings().loss);
  });
  if (given || *settings().validation == 0) return {std::move(all), std::move(given)};
  Split split = split_rows(all, counts, *settings().validation,
                           Random(settings().seed, Stream::validation, 0, group_.rank()));
  if (group_.sum(split.validation.count()) == 0) return {std::move(split.training), std::nullopt};
  return {std::move(split.training), std::move(split.validation)};
}

// Otherwise rows that were trained on could validate, and an overfitted epoch would look best.
void Trainer::check_same_rows(const RunData& data) const {
  const TrainingState& state = own_->state;
  if (report.training_rows != state.training_rows ||
      report.validation_rows != state.validation_rows) {
    fail(MLP_ERROR_DATA, "the run to resume had ", state.training_rows, " training and ",
         state.validation_rows, " validation rows, but this one has ", report.training_rows,
         " and ", report.validation_rows,
         ": give it the same data and validation, or start a new run from its weights");
  }
  if (std::abs(data.validation_mark - state.validation_mark) > 1e-6) {
    fail(MLP_ERROR_DATA,
         "the run to resume validated on other rows: give it the same data in the same order, the "
         "same seed and the same number of processes, or start a new run from its weights");
  }
  if (state.data_hash != 0 && data.data_hash != state.data_hash) {
    fail(MLP_ERROR_DATA,
         "the run to resume was trained on other rows, though as many: give it the same data, or "
         "start a new run from its weights");
  }
}

// If it throws, the model is as it was.
RunData Trainer::prepare(const Dataset& dataset, const Dataset* validation, bool resumes) {
  Settings settings_before = settings();
  Schema schema_before = network().schema;
  try {
    if (!resumes) {
      unsettle(settings());
      adopt_names(dataset);
    }
    align_group();
    if (resumes && own_->state.latest.empty())
      fail(MLP_ERROR_ARGUMENT,
           "the model has no run to resume; a new one can start from its weights");
    const bool has_derivatives = check_derivatives_suit(settings(), dataset.rows, group_);
    settle_run(settings(), network(), group_.sum(dataset.rows.count), validation != nullptr);
    RunData data = choose_rows(dataset, validation);
    Subset& training = data.training;
    check_has_rows(training, group_, "training");
    fit_fills(network(), training, group_);
    training.bind_again();
    const Statistics inputs = statistics_of(training, MLP_INPUTS, {}, group_);
    normalise_weights(training, class_weights(settings().class_weights, training, group_), group_);
    report = {training.total};
    data.data_hash = hash_of(training, group_);

    about_validation(validation != nullptr, [&] {
      if (!data.validation) return;
      Subset& held_out = *data.validation;
      check_has_rows(held_out, group_, "validation");
      held_out.bind_again();
      report.validation_rows = held_out.total;
      data.validation_mark =
          distance_between(statistics_of(held_out, MLP_INPUTS, {}, group_), inputs);
      normalise_weights(held_out, training.weighting.classes, group_);
      check_domains(held_out, settings(), group_);
    });
    if (resumes) check_same_rows(data);
    train::fit_scaling(network(), settings(), training, inputs, group_);
    if (has_derivatives && !settings().derivative_weight) {
      settings().derivative_weight = balanced_derivative_weight(training, group_);
      settings().chosen_automatically.insert("derivative_weight");
    }
    return data;
  } catch (...) {
    settings() = std::move(settings_before);
    network().schema = std::move(schema_before);
    throw;
  }
}

StopReason Trainer::fit(const Dataset& dataset, const Dataset* validation) {
  take_charge();
  const RunData data = prepare(dataset, validation, false);
  own_->history = {};
  TrainingState& state = own_->state = {};
  state.latest = network().parameters;
  state.training_rows = report.training_rows;
  state.validation_rows = report.validation_rows;
  state.validation_mark = data.validation_mark;
  state.data_hash = data.data_hash;
  return run_epochs(*this, data);
}

StopReason Trainer::resume(const Dataset& dataset, const Dataset* validation) {
  take_charge(true);
  return run_epochs(*this, prepare(dataset, validation, true));
}

void Trainer::fit_scaling(const Dataset& sample) {
  take_charge();
  for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS}) model_.reopen_scaling(side);
  if (network().scaling_is_final == std::array{true, true}) {
    fail(MLP_ERROR_ARGUMENT,
         "the model has been trained or given a scaling already, and its weights depend on it");
  }
  adopt_names(sample);
  align_group();
  Subset all = rows_that_count(network(), sample);
  check_and_count(all, *settings().loss);
  check_has_rows(all, group_, "sample");
  fit_fills(network(), all, group_);
  all.bind_again();
  train::fit_scaling(network(), settings(), all, statistics_of(all, MLP_INPUTS, {}, group_),
                     group_);
  if (check_derivatives_suit(settings(), sample.rows, group_) && !settings().derivative_weight)
    settings().derivative_weight = balanced_derivative_weight(all, group_);
  ++own_->changes;
}

}  // namespace mlp::train
