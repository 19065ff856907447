#pragma once

#include "engine/workspace.hpp"

namespace mlp::engine::inline MLP_REAL {

// One thread's part in a run of steps. Every member of the team calls this, and all get the same
// outcome.
Outcome take_steps(const StepRequest& request, Workspace& workspace, const Member& member);

}  // namespace mlp::engine::inline MLP_REAL
