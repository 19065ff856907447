// The learning rate from epoch to epoch, and the count of epochs without improvement.
#pragma once

#include "model/settings.hpp"
#include "model/state.hpp"

namespace mlp::train {

// For `epoch`, from 0, with "auto" settled.
double scheduled_rate(const Settings& settings, const TrainingState& state, Index epoch);

// Takes in the loss that an epoch is judged by, and returns whether it is the best so far.
bool judge_epoch(const Settings& settings, double loss, TrainingState& state);

}  // namespace mlp::train
