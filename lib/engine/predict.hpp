// As the functions of the same names in engine.hpp.
#pragma once

#include "core/real.hpp"
#include "engine/engine.hpp"

namespace mlp::engine::inline MLP_REAL {

Index predict(const BatchSource& source, const Predictions& to, Execution execution);
double sum_losses(const BatchSource& source, const Selection& rows, const Real* parameters,
                  const Objective& objective, Execution execution);

}  // namespace mlp::engine::inline MLP_REAL
