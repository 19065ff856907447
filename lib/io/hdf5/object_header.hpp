#pragma once

#include "io/storage.hpp"

namespace mlp::io {

// Throws if `start`, read at `offset`, begins a checksummed object header with a damaged part.
// Addresses in it count from `base`. HDF5 would notice the damage too, but version 1.10 then leaks
// the header and, as the host exits, prints "infinite loop closing library".
void check_object_header(const Storage& storage, Index base, Index offset,
                         std::span<const std::byte> start);

}  // namespace mlp::io
