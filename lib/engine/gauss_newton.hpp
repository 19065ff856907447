// As the function of the same name in engine.hpp.
#pragma once

#include "core/real.hpp"
#include "engine/engine.hpp"

namespace mlp::engine::inline MLP_REAL {

void add_gauss_newton(const BatchSource& source, const Selection& rows, const Real* parameters,
                      const Objective& objective, Execution execution, MatrixView<double> sum);

}  // namespace mlp::engine::inline MLP_REAL
