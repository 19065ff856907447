#pragma once

#include <cstdint>

namespace mlp::table {

using Index = std::int64_t;

// docs/limits.md states these.
constexpr Index kMaxColumns = Index{1} << 20U;
constexpr Index kMaxRowBytes = Index{64} << 20U;
constexpr Index kMaxLeadingLines = 100'000;  // titles, comments and empty lines
constexpr Index kMaxWordBytes = 4096;
constexpr Index kMaxIdxBytes = Index{1} << 40U;

}  // namespace mlp::table
