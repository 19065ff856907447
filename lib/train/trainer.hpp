// Trains one model: whole runs, single steps, or gradients alone.
#pragma once

#include <atomic>

#include "engine/engine.hpp"
#include "model/model.hpp"
#include "model/options.hpp"
#include "train/subset.hpp"

namespace mlp::train {

// About a tenth of a second's work, counted in the forward pass.
constexpr Index kProductsBetweenStopChecks = 4'000'000'000;

// How a run tells its host what happens. A callback that returns true stops it.
struct Hooks {
  std::function<bool(Index epoch, double loss, double validation_loss)> on_epoch;
  std::function<bool(Index epoch, double fraction, double loss)> on_progress;
  std::function<void()> save_checkpoint;
  Index checkpoint_epochs = 1;
  std::atomic<bool> stop_requested{false};
};

// Figures of the latest run, over the whole group.
struct Report {
  Index training_rows = 0;
  Index validation_rows = 0;
  Index samples = 0;
  double seconds = 0;
  Index trials = 0;
};

struct Choice;

// The checked rows of a run.
struct RunData {
  Subset training;
  std::optional<Subset> validation;
  // As in TrainingState.
  double validation_mark = 0;
  Index data_hash = 0;
};

class Trainer : private engine::GroupSums {
 public:
  // Its settings are the model's, with `options` laid over them.
  Trainer(Model& model, const Options& options);
  void set_option(std::string_view name, std::string_view value);

  // Both return why the run ended, and throw if it diverges.
  StopReason fit(const Dataset& dataset, const Dataset* validation);
  StopReason resume(const Dataset& dataset, const Dataset* validation);

  void fit_scaling(const Dataset& sample);
  // A batch is in memory; without a schema its features are the network's inputs as they are.
  // Returns the mean loss before the step.
  double step(const Schema* schema, const Rows& batch);
  // Returns the mean loss plus the penalty, and its gradient.
  std::pair<double, Parameters> gradient(const Dataset& batch);

  // The host's own loss. The gradient that is taken is float64.
  void accumulate(const Rows& rows, const engine::HostAdjoints& adjoints);
  Parameters take_gradient();
  void apply_gradient();

  // Runs the steps with this trainer's group. Throws if an exchange fails.
  engine::Outcome run_steps(engine::StepRequest& request);
  // Adds the gradient of `rows` to `sum`, weighted by their fraction of `total` rows, and returns
  // their loss weighted likewise; infinity if it is not finite.
  double add_gradient(const BatchSource& source, const Selection& rows, const Objective& objective,
                      Index total, Parameters& point, Parameters& sum);
  // Adds the L2 penalty's gradient to `sum`, unless that is null, and returns the penalty.
  double add_penalty(const Parameters& point, Parameters* sum) const;
  // The weighted mean loss over the whole group.
  [[nodiscard]] double mean_loss(const Subset& subset, const Parameters& parameters,
                                 const Objective& objective) const;
  // Gives all processes the values of rank 0, if they may have computed different ones.
  void unify(Parameters& values) const;
  [[nodiscard]] double unified(double value) const;
  // The same in any case.
  void broadcast(Parameters& values) const;

  [[nodiscard]] Model& model() const { return model_; }
  [[nodiscard]] Network& network() const { return model_.network; }
  [[nodiscard]] Training& training() const { return *own_; }
  [[nodiscard]] Settings& settings() const { return own_->settings; }
  [[nodiscard]] const engine::Engine& engine() const {
    return engine::engine_for(network().precision());
  }
  [[nodiscard]] engine::Execution execution() const {
    return {settings().threads, settings().engine};
  }
  [[nodiscard]] std::string plan() const { return learner_ ? learner_->describe(network()) : ""; }
  [[nodiscard]] const Group& group() const { return group_; }
  void set_group(const Group& group);

  Hooks hooks;
  Report report;

 private:
  [[nodiscard]] Index rank() const override { return group_.rank(); }
  [[nodiscard]] bool rounds_differently() const override { return group_is_mixed_; }
  [[nodiscard]] bool try_sum(std::span<float> values) const noexcept override {
    return group_.try_sum(values);
  }
  [[nodiscard]] bool try_sum(std::span<double> values) const noexcept override {
    return group_.try_sum(values);
  }

  engine::Learner& learner();
  void take_charge(bool resumes = false);
  void align_group();
  void adopt_names(const Dataset& dataset) const;
  StopReason stop_in_search();
  RunData start(const Dataset& dataset, const Dataset* validation, Choice& choice);
  RunData prepare(const Dataset& dataset, const Dataset* validation, const Choice* choice);
  RunData choose_rows(const Dataset& dataset, const Dataset* validation);
  void check_same_rows(const RunData& data) const;

  Index bind_batch(const Schema* schema, const Rows& batch);
  [[nodiscard]] Subset as_subset(const Schema* schema, const Rows& batch) const;
  [[nodiscard]] Objective batch_objective(const Schema* schema, const Rows& batch) const;
  [[noreturn]] void explain_bad_loss(const Schema* schema, const Rows& batch) const;
  [[nodiscard]] double step_rate() const;
  void count_step();
  void widen_range(const ColumnMap& map, const Rows& batch);

  Model& model_;
  std::shared_ptr<Training> own_;
  Group group_;
  bool group_is_aligned_ = true;
  bool group_is_mixed_ = false;
  std::unique_ptr<engine::Learner> learner_;
  Precision learners_precision_{};
  // Of the latest single batch.
  Binding binding_;
  Weighting weighting_;
  std::vector<double> encoded_;
  // Of the host's own loss.
  Parameters host_gradient_;
  std::vector<double> host_inputs_;  // since the last step, while the scaling is open
};

}  // namespace mlp::train
