#pragma once

#include <functional>

#include "model/model.hpp"

namespace mlp::io {

// Fills `outputs` and, unless it is null, `classes` for a run of rows.
using Predict = std::function<void(Range rows, double* outputs, std::int32_t* classes)>;

// Returns the count of rows without a prediction.
Index save_predictions(const Model& model, Index rows, const Predict& predict,
                       const std::string& path, int flags);

}  // namespace mlp::io
