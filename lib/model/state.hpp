// What a run leaves behind, as plain data that training and checkpoints share.
#pragma once

#include <limits>
#include <map>
#include <string>
#include <vector>

#include "network/parameters.hpp"

namespace mlp {

enum class StopReason {
  none,
  epoch_limit,
  no_improvement,
  tolerance,
  stopped,
  diverged,
  precision_limit
};
inline Names names_of(StopReason /*tag*/) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"none", "epoch_limit", "no_improvement", "tolerance",
                                       "stopped", "diverged", "precision_limit"});
  return kNames;
}

struct History {
  // One entry for each completed epoch.
  std::vector<double> loss;
  std::vector<double> validation_loss;  // NaN without validation rows
  std::vector<double> learning_rate;
  Index best_epoch = 0;  // from 1: where the model's weights come from
  StopReason stop_reason = StopReason::none;
  // Of the search that chose the settings, if there was one: its trials, a line each, and the
  // winner's loss on held-out rows.
  std::string trials = {};
  double held_out_loss = std::numeric_limits<double>::quiet_NaN();

  [[nodiscard]] Index epochs() const { return std::ssize(loss); }

  // Calls visit(name, series) for each; `self` is a History, const or not.
  static void for_each_series(auto& self, auto&& visit) {
    visit("loss", self.loss);
    visit("validation_loss", self.validation_loss);
    visit("learning_rate", self.learning_rate);
  }
};

// Of each input of a network, or each target, after its transform.
struct Statistics {
  double rows = 0;
  std::vector<double> mean;
  std::vector<double> deviation;
  std::vector<double> minimum;
  std::vector<double> maximum;
};

// All that an optimizer needs to go on, and a run to resume bit for bit.
struct TrainingState {
  // A run's latest weights; the model's own are the best. Empty if there is no run to resume.
  Parameters latest;
  // The optimizer's values for each weight, by name: "momentum", "mean_square", ...
  std::map<std::string, Parameters> slots;
  // Its other arrays, whose layout is its own.
  std::map<std::string, Parameters> arrays;

  Index steps = 0;          // optimizer steps so far
  Index training_rows = 0;  // over the whole group
  Index validation_rows = 0;
  // The validation rows' distance from the training rows, by which a resumed run knows them again.
  double validation_mark = 0;
  // A hash of the training rows, for the same purpose; 0 if it is not known.
  Index data_hash = 0;
  // What the host's gradients are multiplied by, to be in range for an adaptive optimizer.
  double gradient_factor = 0;
  double damping = 0;  // of Levenberg-Marquardt; 0 before its first step
  // What the last layer is multiplied by, so that a classifier is as sure as held-out rows allow.
  double calibration = 1;
  Index is_searching =
      0;            // 1 if the run was stopped before its first epoch, while it chose its settings
  Index batch = 0;  // rows a batch, and
  Index windows = 0;          // pieces of a streamed epoch: what epoch_batches counts in
  Index epoch_batches = 0;    // done in the unfinished epoch,
  double epoch_loss_sum = 0;  // with their summed loss
  double epoch_rows = 0;
  double best_loss = std::numeric_limits<double>::infinity();  // of the best epoch
  // Patience is counted from the last loss that was better by "min_improvement".
  double loss_to_beat = std::numeric_limits<double>::infinity();
  Index stale_epochs = 0;
  Index plateau_epochs = 0;  // the same count, but restarted by each decay
  Index plateau_decays = 0;

  void forget_optimizer() {
    slots.clear();
    arrays.clear();
    steps = 0;
    gradient_factor = damping = 0;
  }
  void convert(Precision to) {
    latest = latest.converted(to);
    for (auto* named : {&slots, &arrays}) {
      for (auto& [name, values] : *named) values = values.converted(to);
    }
  }

  // Calls visit(name, number) for each Index and double; `self` is a TrainingState, const or not.
  static void for_each_number(auto& self, auto&& visit) {
    visit("steps", self.steps);
    visit("training_rows", self.training_rows);
    visit("validation_rows", self.validation_rows);
    visit("validation_mark", self.validation_mark);
    visit("data_hash", self.data_hash);
    visit("gradient_factor", self.gradient_factor);
    visit("damping", self.damping);
    visit("calibration", self.calibration);
    visit("is_searching", self.is_searching);
    visit("batch", self.batch);
    visit("windows", self.windows);
    visit("epoch_batches", self.epoch_batches);
    visit("epoch_loss_sum", self.epoch_loss_sum);
    visit("epoch_rows", self.epoch_rows);
    visit("best_loss", self.best_loss);
    visit("loss_to_beat", self.loss_to_beat);
    visit("stale_epochs", self.stale_epochs);
    visit("plateau_epochs", self.plateau_epochs);
    visit("plateau_decays", self.plateau_decays);
  }
};

}  // namespace mlp
