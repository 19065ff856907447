// Predictions as delimited text.
#pragma once

#include "output.hpp"

namespace mlp::app {

// A row for each of `dataset`: the labels, if the model has any, then the values, an ensemble's
// spread, and what `derivatives` asks for of MLP_FILE_JACOBIAN and MLP_FILE_HESSIAN. Returns the
// number of rows without a prediction.
std::int64_t write_csv_predictions(const mlp_model* model, const mlp_dataset* dataset,
                                   int derivatives, char delimiter, int threads, OutputFile& file);

}  // namespace mlp::app
