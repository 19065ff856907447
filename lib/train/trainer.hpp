// Trains one model: whole runs, single steps, or gradients alone.
#pragma once

#include <atomic>

#include "engine/learner.hpp"
#include "model/options.hpp"
#include "train/subset.hpp"

namespace mlp::train {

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
  double validation_mark = 0;  // as in TrainingState
  Index samples = 0;
  double seconds = 0;
};

// The checked rows of a run.
struct RunData {
  Subset training;
  std::optional<Subset> validation;
};

class Trainer {
 public:
  // Lays `options` over the model's settings.
  Trainer(Model& model, const Options& options);

  // Both return why the run ended, and throw if it diverges.
  StopReason fit(const Dataset& dataset, const Dataset* validation);
  StopReason resume(const Dataset& dataset, const Dataset* validation);

  void fit_scaling(const Dataset& sample);
  // A batch is in memory; without a schema its features are the network's inputs as they are.
  // Returns the mean loss before the step.
  double step(const Schema* schema, const Rows& batch);
  // Returns the mean loss plus the penalty, and writes its gradient in the public order.
  double gradient(const Dataset& batch, float* values);

  // Runs a lesson with this trainer's group. Throws if an exchange fails.
  engine::Outcome teach(engine::Lesson& lesson);
  // Adds the gradient of `rows` to `sum`, weighted by their share of `total` rows, and returns
  // their loss weighted likewise; infinity if it is not finite.
  double add_gradient(const engine::Feed& feed, const Selection& rows, Index total,
                      Parameters& point, Parameters& sum);
  // Adds the L2 penalty's gradient to `sum`, and returns the penalty.
  double add_penalty(const Parameters& point, Parameters& sum) const;

  [[nodiscard]] Model& model() const { return model_; }
  [[nodiscard]] const engine::Plan& plan() const { return learner_.plan(); }
  [[nodiscard]] const Group& group() const { return group_; }
  void set_group(const Group& group);

  Hooks hooks;
  Report report;

 private:
  RunData prepare(const Dataset& dataset, const Dataset* validation, bool resumes);
  RunData choose_rows(const Dataset& dataset, const Dataset* validation);
  void check_same_rows() const;
  void freeze_scaling();
  void adopt_names(const Dataset& dataset);
  void align_group();
  Index bind_batch(const Schema* schema, const Rows& batch);
  [[noreturn]] void explain_bad_loss(const Schema* schema, const Rows& batch) const;

  Model& model_;
  Group group_;
  engine::GroupSum group_sum_;
  bool group_is_aligned_ = true;
  engine::Learner learner_;
  // Of the latest single batch.
  Binding binding_;
  engine::Weighting weighting_;
  std::vector<double> encoded_;
};

}  // namespace mlp::train
