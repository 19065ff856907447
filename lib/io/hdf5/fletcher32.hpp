#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace mlp::io {

using Checksum = std::array<std::byte, 4>;

// The four bytes that HDF5's Fletcher32 filter appends to a chunk, many times faster than it.
Checksum fletcher32(std::span<const std::byte> bytes);

}  // namespace mlp::io
