#pragma once

#include <cstdint>
#include <vector>

namespace mlp::table {

using Index = std::int64_t;
using Positions = std::vector<Index>;  // of columns, from 0

// From here on, a double cannot tell every whole number from the next.
constexpr double kLeastInexact = 0x1p53;

// docs/limits.md states these.
constexpr Index kMaxColumns = Index{1} << 20U;
constexpr Index kMaxRowBytes = Index{64} << 20U;
constexpr Index kMaxLeadingLines = 100'000;  // titles, comments and empty lines
constexpr Index kMaxWordBytes = 4096;
constexpr Index kMaxArrayBytes = Index{1} << 40U;

}  // namespace mlp::table
