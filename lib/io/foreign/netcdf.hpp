// NetCDF's conventions. Their attributes are honoured in any HDF5 file.
#pragma once

#include "io/foreign/loaded_array.hpp"

namespace mlp::io {

// A dimension without a variable, which NetCDF stores as an array without values.
bool is_bare_netcdf_dimension(const Node& array);

// Unpacked, with NaN for what is declared missing, and with rows of characters as texts.
LoadedArray load_netcdf(const Values& array);

}  // namespace mlp::io
