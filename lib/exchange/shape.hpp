#pragma once

#include <span>
#include <vector>

#include "exchange/network.hpp"

namespace mlp::exchange {

using Shape = std::vector<Index>;
constexpr std::size_t kMaxRank = 32;

// The count of elements. Throws if an extent is negative or the product overflows.
Index size_of(std::span<const Index> shape);

// An axis that may count from the end, as an index. Throws if there is no such axis.
Index axis_index(Index axis, Index rank);

// `shape` with any extent of -1 chosen so that there are `size` elements. Throws unless there are.
Shape completed(Shape shape, Index size);

// Throws unless the last axis holds all `width` values of a row.
void require_flat(const Shape& shape, Index width);

// `values`, of shape `from`, repeated to fill the shape `to` by NumPy's broadcasting rule.
std::vector<double> broadcast(std::span<const double> values, std::span<const Index> from,
                              std::span<const Index> to);

// A row-major (rows, columns) matrix as (columns, rows).
Floats transposed(std::span<const float> matrix, Index rows, Index columns);

}  // namespace mlp::exchange
