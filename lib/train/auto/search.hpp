// Finds out on held-out rows what the options that are "auto" should be.
#pragma once

#include "train/auto/strategy.hpp"
#include "train/trainer.hpp"

namespace mlp::train {

struct Choice {
  Strategy strategy;
  std::vector<double> input_weights = {};  // if the strategy weighs the inputs
  double calibration = 1;
  // As in History.
  std::string trials = {};
  double held_out_loss = std::numeric_limits<double>::quiet_NaN();
};

// It changes nothing in the trainer's model, follows no clock, and gives the same choice on every
// process. Throws SearchStopped if the host stops it.
Choice choose_strategy(Trainer& trainer, const Dataset& dataset, const Dataset* validation);

}  // namespace mlp::train
