// A model of the cycles that a training step takes, for the planner to compare plans by.
#pragma once

#include "engine/plan.hpp"

namespace mlp::engine {

// Chooses the cheapest way to split each layer of `plan`, and returns the cycles of a step.
double divide_layers(const Model& model, Plan& plan);

}  // namespace mlp::engine
