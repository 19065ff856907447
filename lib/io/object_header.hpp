#pragma once

#include "io/storage.hpp"

namespace mlp::io {

// Throws if `start`, read at `offset`, begins a checksummed object header that is damaged. HDF5
// would notice too, but version 1.10 then leaks the header and, at exit, prints "infinite loop
// closing library" in the host's name.
void check_object_header(const Storage& storage, Index offset, std::span<const std::byte> start);

}  // namespace mlp::io
