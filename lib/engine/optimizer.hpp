// From an optimizer's settings and state to what the update kernel takes.
#pragma once

#include "engine/step_request.hpp"
#include "kernels/update.hpp"

namespace mlp::engine::inline MLP_REAL {

// Gives the request's state the slots that its optimizer needs, keeping them if it has just those,
// and returns them with the parameters.
kernels::Trainable attach_optimizer(const StepRequest& request);

// The arrays that a step passes over: the weights, and each kind of state.
Index optimizer_arrays(const Settings& settings);

// For step number `step`, from 1.
UpdateRule update_rule(const Settings& settings, double rate, Index step);

// Whether a step is just weights -= rate * gradient, which a product can do in place.
bool is_plain_descent(const Settings& settings);

}  // namespace mlp::engine::inline MLP_REAL
