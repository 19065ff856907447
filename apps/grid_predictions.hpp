// Predictions as NetCDF, on the grid of the variables that they were made from.
#pragma once

#include "output.hpp"
#include "table/load.hpp"

namespace mlp::app {

// The file flags for `path`. Earlier predictions there are replaced, and other NetCDF only by
// force.
int grid_output_flags(const std::string& path, int flags);

// Returns the number of points without a prediction.
std::int64_t write_grid_predictions(const mlp_model* model, const table::Data& data, int threads,
                                    OutputFile& file);

}  // namespace mlp::app
