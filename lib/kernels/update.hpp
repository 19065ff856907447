#pragma once

#include "formulas/update_rule.hpp"
#include "kernels/sweeps.hpp"

namespace mlp::kernels::inline MLP_REAL {

// Parameters with their optimizer state, in one layout. State that the rule lacks is null.
struct Trainable {
  Real* values = nullptr;
  Real* means = nullptr;
  Real* squares = nullptr;
};

// One optimizer step on the block of `trainable` at `offset`, whose rows are `stride` apart.
void update(const UpdateRule& rule, Extent extent, ConstMatrix gradient, const Trainable& trainable,
            Index offset, Index stride);

}  // namespace mlp::kernels::inline MLP_REAL
