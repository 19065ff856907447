#pragma once

#include "formulas/update_rule.hpp"
#include "kernels/sweeps.hpp"

namespace mlp::kernels {

// Parameters with their optimizer state, in one layout. State that the rule lacks is null.
struct Learnable {
  float* values = nullptr;
  float* means = nullptr;
  float* squares = nullptr;
};

// One optimizer step on the block of `learnable` at `offset`, whose rows are `stride` apart.
void update(const UpdateRule& rule, Extent extent, ConstMatrix gradient, const Learnable& learnable,
            Index offset, Index stride);

}  // namespace mlp::kernels
