// From whole gradients to new weights.
#pragma once

#include "engine/workspace.hpp"

namespace mlp::engine::inline MLP_REAL {

// Ends step number `step`, whose row groups have each filled a gradient: sums them into the first,
// then over the group of processes, clips the sum and updates the weights, each worker taking a
// slice. Every member of the team calls it.
void reduce_and_update(const StepRequest& request, Workspace& workspace, const Member& member,
                       UpdateRule rule, Index step, Index batch_rows, Outcome& outcome);

// Just the update, on one thread.
void update_all(const Graph& graph, Workspace& workspace, const Real* gradient,
                const UpdateRule& rule, Index step);

}  // namespace mlp::engine::inline MLP_REAL
