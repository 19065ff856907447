// Which grid some variables share, and whether another file has the same.
#pragma once

#include "table/grid/grid.hpp"

namespace mlp::table {

// Finds the dimensions of the rows of `variables`, the targets first, and the coordinates along
// them. Throws if they cannot be matched.
void find_grid(const NetcdfFile& file, const std::vector<const Variable*>& variables,
               const SourceOptions& options, Grid& grid);

// Throws unless `variable` has the dimensions and units in `other` that it has in `first`. Returns
// its length along the joined dimension, which may differ, or -1 if it lacks that.
Index check_alike(const NetcdfFile& first, const NetcdfFile& other, const Variable& variable,
                  const Grid& grid);

}  // namespace mlp::table
