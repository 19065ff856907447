// A Dataset as an HDF5 file; docs/formats.md has the layout.
#pragma once

#include <string>

#include "data/source.hpp"

namespace mlp::io {

void save_dataset(const Dataset& dataset, const std::string& path, int flags);

// Share `share` of `shares`: in memory if it fits `memory_budget` bytes (0: half of the usable
// memory), and streamed otherwise.
Dataset open_dataset(const std::string& path, Index memory_budget, Index share, Index shares);

}  // namespace mlp::io
