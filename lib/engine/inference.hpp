// Rows through a model that does not change. Threads take whole tiles, whose bounds do not depend
// on the number of threads, so neither do the results.
#pragma once

#include "core/float_mode.hpp"
#include "engine/multiplier.hpp"
#include "kernels/row.hpp"

namespace mlp::engine {

// Where predictions go; any may be absent.
struct Predictions {
  MutableArray values;
  std::int32_t* classes = nullptr;
  // If wanted, the sum of the rows' losses against the feed's answers, which a NaN row spoils.
  double* loss_sum = nullptr;
};

// Above this, an output of a binary or multi-label model says yes.
float decision_threshold(const Model& model);

// Predicts all of the feed's rows, and returns how many came out as NaN. `threads` may be 0.
Index predict(const Feed& feed, const Predictions& to, Index threads);

// Whether kernels::predict_row, on one row after another, is the quicker way for a caller's arrays.
inline bool suits_row_predictions(const Model& model, Index rows) {
  return rows <= kFewRows && kernels::fits_row_kernels(model.topology) &&
         model.settings.engine != EngineChoice::blas && KernelFloatMode::is_needless();
}

// The weighted sum of the selected rows' losses.
double sum_losses(const Feed& feed, const Selection& rows, const float* parameters,
                  const kernels::Objective& objective, Index threads);

// Derivatives by the inputs, in the user's units: for each row, its product with that row of
// `vectors` or, if that is absent, one row for each output. Returns how many rows came out as NaN.
Index differentiate(const Feed& feed, const ArrayView& vectors, const MutableArray& values,
                    const MutableArray& derivatives);

}  // namespace mlp::engine
