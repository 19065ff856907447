#pragma once

#include <algorithm>
#include <cstdint>

namespace mlp {

// Every size and position is signed and 64 bits wide, as in the C API.
using Index = std::int64_t;

constexpr Index ceil_div(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index multiple) {
  return ceil_div(value, multiple) * multiple;
}

// libmlp's own rows are padded to a multiple of this many values: a cache line of float32, which is
// also the widest vector. So kernels need no masked tails, and two threads never write to one line.
constexpr Index kLineValues = 16;
constexpr Index padded(Index values) { return (values + kLineValues - 1) & ~(kLineValues - 1); }

struct Range {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] constexpr Index size() const { return end - begin; }
  [[nodiscard]] constexpr bool empty() const { return end <= begin; }
  // The next `count` positions from `first`, or as many as there are.
  [[nodiscard]] constexpr Range chunk(Index first, Index count) const {
    return {std::min(first, end), std::min(first + count, end)};
  }
};

// Part `part` of `total` cut into `parts` nearly equal runs that start on multiples of `grain`.
constexpr Range split(Index total, Index part, Index parts, Index grain = 1) {
  const Index grains = ceil_div(total, grain);
  return {std::min(total, ceil_div(grains * part, parts) * grain),
          std::min(total, ceil_div(grains * (part + 1), parts) * grain)};
}

}  // namespace mlp
