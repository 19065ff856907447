// How much a file may ask for.
#pragma once

#include <cstddef>

#include "core/index.hpp"

namespace mlp::io {

// A list of names is stored at the width of its longest.
constexpr std::size_t kMaxTextListBytes = std::size_t{1} << 30U;

// The least of the machine's memory, the limit of this process's control group, and `ulimit -v`.
Index usable_memory();
// A larger dataset is streamed.
inline Index default_memory_budget() { return usable_memory() / 2; }

// Throws if a file of `file_bytes` cannot honestly hold `bytes`.
void check_declared_bytes(Index bytes, Index file_bytes);
// Throws if `bytes` are more than usable_memory().
void check_fits_memory(Index bytes);

}  // namespace mlp::io
