// A model of the cycles that a training step takes, for the planner to compare plans by.
#pragma once

#include "plan/plan.hpp"

namespace mlp::engine {

// Chooses the cheapest way to split each layer of `plan`, and returns the cycles of a step.
double partition_layers(const Workload& workload, Plan& plan);

}  // namespace mlp::engine
