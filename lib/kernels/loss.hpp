#pragma once

#include "kernels/sweeps.hpp"

namespace mlp::kernels::inline MLP_REAL {

// What the outputs of a tile should have been.
struct Answers {
  const std::int32_t* hot_outputs;  // for each row the output whose target is 1, or -1; or null
  ConstMatrix targets;              // without hot outputs
  const Real* weights;              // for each row, or null
};

// The weighted sum of the squared differences from those `targets` that are not NaN. `scale` times
// its derivative goes to `gradient`, with zeros in the padding. `weights`, one a row, may be null.
double score_known(Extent extent, ConstMatrix actual, ConstMatrix targets, const Real* weights,
                   Real scale, Matrix gradient);

// Returns the weighted sum of the rows' losses, and writes `scale` times its derivative to
// `gradient`, with zeros in the padding.
double score(const Objective& objective, Extent extent, ConstMatrix outputs, const Answers& answers,
             Real scale, Matrix gradient);

}  // namespace mlp::kernels::inline MLP_REAL
