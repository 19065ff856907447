// The conventions of MATLAB's version 7.3 files.
#pragma once

#include "io/foreign/loaded_array.hpp"

namespace mlp::io {

// "double", "char", "cell", ...; empty for an array that is not MATLAB's.
std::string matlab_class(const Node& array);
// The members of cells and objects, by their path from the root.
bool is_matlab_bookkeeping(std::string_view name);

// With MATLAB's own shape: element (i, j) there is row i, column j here. A matrix of characters
// gives a text for each row, and a cell array of character vectors one for each cell.
LoadedArray load_matlab(const Values& array);

}  // namespace mlp::io
