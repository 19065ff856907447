// Scores strategies by training on part of a sample and testing on the rest.
#pragma once

#include "train/auto/strategy.hpp"
#include "train/sample.hpp"
#include "train/trainer.hpp"

namespace mlp::train {

// Thrown through a search when the host stops it.
struct SearchStopped {};

class Trials {
 public:
  // `start` has its fills, and `scalings` are its own, the plain one and a new one, as a strategy
  // may ask. The first `training_rows` of the sample are cut into folds, unless more follow to test
  // on.
  struct Scalings {
    std::array<Scaling, 2> usual, refitted;
    Scaling plain_inputs;
  };
  Trials(Trainer& trainer, Model start, Scalings scalings, Sample sample, Index training_rows,
         bool calibrates);

  // Runs those that have not been run, side by side on the group's threads and processes.
  void run(std::span<const Strategy> strategies);
  // From now on, only so many folds are used.
  void limit_folds(Index folds) { folds_ = std::min(folds_, folds); }
  // From now on, strategies that weigh the inputs go by this one's use of them.
  void weigh_inputs_by(const Strategy& strategy);

  struct Score {
    double loss;         // the mean over the held-out rows; infinite if a run diverged
    double calibration;  // the factor on the last layer that gives it
  };
  [[nodiscard]] Score score(const Strategy& strategy) const;
  // Over all folds.
  [[nodiscard]] std::vector<double> input_weights() const;
  [[nodiscard]] Index folds() const { return folds_; }
  [[nodiscard]] Index training_rows() const;
  // One line for each strategy that was run, the best first.
  [[nodiscard]] std::string describe() const;

 private:
  // For each calibration, the summed loss; then the summed weight, then the use of each input.
  using Result = std::vector<double>;
  struct Entry {
    Strategy strategy;
    std::string options;  // what it comes to; strategies that agree in this are one
    std::vector<Result> folds;
  };

  [[nodiscard]] Model model_for(const Strategy& strategy) const;
  [[nodiscard]] std::string options_of(const Strategy& strategy) const;
  [[nodiscard]] const Entry& entry_of(const Strategy& strategy) const;
  [[nodiscard]] Score score(const Entry& entry) const;
  [[nodiscard]] Result run_fold(const Strategy& strategy, Index fold) const;

  Trainer& trainer_;
  Model start_;
  Scalings scalings_;
  Sample sample_;
  std::vector<Index> fold_of_row_;
  Index folds_ = 1;
  std::vector<double> calibrations_;
  std::vector<Entry> entries_;
  std::vector<std::vector<double>> input_uses_;  // for each fold
};

// Divides the scale of each input by its weight.
Scaling weighted(const Scaling& scaling, std::span<const double> weights);

}  // namespace mlp::train
