#pragma once

#include <functional>

#include "network/network.hpp"

namespace mlp::io {

// Room for some rows of each array that the file gets; null for the others.
struct PredictionBuffers {
  double* values;
  std::int32_t* classes;
  double* spread;
  double* jacobian;
  double* hessian;
};
using Predict = std::function<void(Range rows, const PredictionBuffers& to)>;

// Writes `rows` rows, a piece at a time, and returns how many are NaN.
Index save_predictions(const Network& network, Index rows, const Predict& predict,
                       const std::string& path, int flags);

}  // namespace mlp::io
