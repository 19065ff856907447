#pragma once

#include "kernels/sweeps.hpp"

namespace mlp::kernels {

struct Objective {
  Loss loss = Loss::mse;
  float huber_delta = 1;
  // Label smoothing: a target t counts as t * target_share + target_floor.
  float target_share = 1;
  float target_floor = 0;
};

// What the outputs of a tile should have been.
struct Answers {
  const std::int32_t* hot_outputs;  // for each row the output whose target is 1, or -1; or null
  ConstMatrix targets;              // without hot outputs
  const float* weights;             // for each row, or null
};

// Returns the weighted sum of the rows' losses, and writes `scale` times its derivative to
// `gradient`, with zeros in the padding.
double score(const Objective& objective, Extent extent, ConstMatrix outputs, const Answers& answers,
             float scale, Matrix gradient);

}  // namespace mlp::kernels
