// Plain descent on a small chain, one row a step, through the single-row kernels.
#pragma once

#include "core/real.hpp"
#include "engine/step_request.hpp"

namespace mlp::engine::inline MLP_REAL {

bool suits_row_steps(const StepRequest& request);
Outcome take_row_steps(const StepRequest& request);

}  // namespace mlp::engine::inline MLP_REAL
