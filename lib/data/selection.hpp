#pragma once

#include <cstdint>
#include <span>

#include "core/index.hpp"

namespace mlp {

using RowNumber = std::uint32_t;

// Some rows of an array, in some order.
struct Selection {
  const RowNumber* order = nullptr;  // null: consecutive rows
  Range positions;                   // in `order`, or else the rows themselves

  static Selection of(std::span<const RowNumber> rows) {
    return {rows.data(), {0, std::ssize(rows)}};
  }
  static Selection first(Index rows) { return {nullptr, {0, rows}}; }

  [[nodiscard]] Index size() const { return positions.size(); }
  [[nodiscard]] Index operator[](Index index) const {
    return order == nullptr ? positions.begin + index : order[positions.begin + index];
  }
  // `count` of them from index `from` on, or as many as there are.
  [[nodiscard]] Selection chunk(Index from, Index count) const {
    return {order, positions.chunk(positions.begin + from, count)};
  }
};

}  // namespace mlp
