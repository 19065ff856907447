// From an optimizer's settings and state to what the update kernel takes.
#pragma once

#include "kernels/update.hpp"
#include "model/model.hpp"

namespace mlp::engine {

// Gives `state` the slots that the settings' optimizer needs, keeping them if it has just those,
// and returns them with `parameters`.
kernels::Learnable attach_optimizer(const Settings& settings, Parameters& parameters,
                                    TrainingState& state);

// For step number `step`, from 1.
UpdateRule update_rule(const Settings& settings, double rate, Index step);

// Whether a step is just weights -= rate * gradient, which a product can do in place.
bool is_plain_descent(const Settings& settings);

}  // namespace mlp::engine
