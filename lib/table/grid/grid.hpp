// Variables as columns: each point of their grid is a row, and files are joined in order.
#pragma once

#include "table/grid/netcdf.hpp"
#include "table/source.hpp"

namespace mlp::table {

// Where the rows came from.
struct Grid {
  Names files;
  bool allow_external = false;
  Dimensions dimensions;  // of the first file's rows, the slowest first
  Names order;            // of those and the kept ones, as the target has them
  // The dimension along which the files follow each other, or -1, and its length in each.
  Index joined_axis = -1;
  std::vector<Index> joined_lengths;
  Names coordinates;  // the variables that say where the points are

  [[nodiscard]] Dimensions dimensions_in(Index file) const {
    Dimensions own = dimensions;
    if (joined_axis >= 0) own[joined_axis].length = joined_lengths[file];
    return own;
  }
};

std::unique_ptr<Source> open_grid(const std::string& file, const SourceOptions& options);

}  // namespace mlp::table
