// Starting and resuming a run: its rows, its checks and its scaling.
#include "train/auto/search.hpp"
#include "train/auto/trials.hpp"
#include "train/fit_scaling.hpp"
#include "train/run.hpp"
#include "train/settings.hpp"
#include "train/statistics.hpp"

namespace mlp::train {
namespace {

// Puts back what starting a run changes, unless it is dismissed.
class Restorer {
 public:
  Restorer(Network& network, Training& training) : network_(network), training_(training) {}
  Restorer(const Restorer&) = delete;
  Restorer& operator=(const Restorer&) = delete;
  ~Restorer() {
    if (is_dismissed_) return;
    if (whole_) network_ = std::move(*whole_);
    network_.schema = std::move(schema_);
    training_.settings = std::move(settings_);
    training_.graph_identity = network_.graph.identity();
  }

  // Call it before the weights or a final scaling change.
  void keep_weights() { whole_ = network_; }
  void dismiss() { is_dismissed_ = true; }

 private:
  Network& network_;
  Training& training_;
  Settings settings_ = training_.settings;
  Schema schema_ = network_.schema;
  std::optional<Network> whole_;
  bool is_dismissed_ = false;
};

}  // namespace

// A model that was made from sizes alone takes the names of its first dataset.
void Trainer::adopt_names(const Dataset& dataset) const {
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

// A new run has a `choice`; one that is resumed has none.
RunData Trainer::prepare(const Dataset& dataset, const Dataset* validation, const Choice* choice) {
  const bool has_derivatives = check_derivatives_suit(settings(), dataset.rows, group_);
  settle_run(*own_, network(), choice == nullptr ? usual_strategy(*own_) : choice->strategy,
             group_.sum(dataset.rows.count), validation != nullptr);
  RunData data = choose_rows(dataset, validation);
  Subset& training = data.training;
  check_has_rows(training, group_, "training");
  fit_fills(network(), training, group_);
  training.bind_again();
  const Statistics inputs = statistics_of(training, MLP_INPUTS, {}, group_);
  normalise_weights(training, class_weights(settings().class_weights, training, group_), group_);
  report.training_rows = training.total;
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
  if (choice == nullptr) check_same_rows(data);
  train::fit_scaling(network(), settings(), training, inputs, group_);
  if (has_derivatives && !settings().derivative_weight) {
    settings().derivative_weight = balanced_derivative_weight(training, group_);
    settings().chosen_automatically.insert("derivative_weight");
  }
  if (choice != nullptr && choice->strategy.weighs_inputs)
    network().scaling[MLP_INPUTS] = weighted(network().scaling[MLP_INPUTS], choice->input_weights);
  return data;
}

// If it throws, the model is as it was.
RunData Trainer::start(const Dataset& dataset, const Dataset* validation, Choice& choice) {
  Restorer restorer(network(), *own_);
  unsettle(settings());
  adopt_names(dataset);
  align_group();
  report = {};
  {
    const Running running(*own_);
    choice = choose_strategy(*this, dataset, validation);
  }
  const Strategy& strategy = choice.strategy;
  if (has_open_shape(*own_) || strategy.rescales) restorer.keep_weights();
  reshape(network(), *own_, strategy);
  if (has_open_shape(*own_)) broadcast(network().parameters);
  if (strategy.rescales) reopen_scaling(network(), settings());
  if (strategy.scales_plainly) settings().scale.emplace();
  RunData data = prepare(dataset, validation, &choice);
  restorer.dismiss();
  return data;
}

// Trials are quick to repeat, so nothing of them is kept.
StopReason Trainer::stop_in_search() {
  own_->history = {};
  own_->history.stop_reason = StopReason::stopped;
  own_->state = {};
  own_->state.is_searching = 1;
  ++own_->changes;
  hooks.stop_requested = false;
  if (hooks.save_checkpoint && group_.rank() == 0) hooks.save_checkpoint();
  return StopReason::stopped;
}

StopReason Trainer::fit(const Dataset& dataset, const Dataset* validation) {
  take_charge();
  Choice choice;
  std::optional<RunData> data;
  try {
    data.emplace(start(dataset, validation, choice));
  } catch (const SearchStopped&) {
    return stop_in_search();
  }
  own_->history = {};
  own_->history.trials = std::move(choice.trials);
  own_->history.held_out_loss = choice.held_out_loss;
  TrainingState& state = own_->state = {};
  state.latest = network().parameters;
  state.training_rows = report.training_rows;
  state.validation_rows = report.validation_rows;
  state.validation_mark = data->validation_mark;
  state.data_hash = data->data_hash;
  state.calibration = choice.calibration;
  return run_epochs(*this, *data);
}

StopReason Trainer::resume(const Dataset& dataset, const Dataset* validation) {
  take_charge(true);
  Restorer restorer(network(), *own_);
  align_group();
  if (own_->state.is_searching != 0) {
    restorer.dismiss();
    return fit(dataset, validation);
  }
  if (own_->state.latest.empty())
    fail(MLP_ERROR_ARGUMENT,
         "the model has no run to resume; a new one can start from its weights");
  report = {};
  const RunData data = prepare(dataset, validation, nullptr);
  restorer.dismiss();
  return run_epochs(*this, data);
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
  const Subset all = checked_rows(network(), sample, *settings().loss, group_, "sample");
  train::fit_scaling(network(), settings(), all, statistics_of(all, MLP_INPUTS, {}, group_),
                     group_);
  if (check_derivatives_suit(settings(), sample.rows, group_) && !settings().derivative_weight)
    settings().derivative_weight = balanced_derivative_weight(all, group_);
  ++own_->changes;
}

}  // namespace mlp::train
