#include "exchange/shape.hpp"

#include <algorithm>

namespace mlp::exchange {

Index size_of(std::span<const Index> shape) {
  Index size = 1;
  for (const Index extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(size, extent, &size)) {
      fail(MLP_ERROR_FORMAT, "the shape ({}) is impossible", fmt::join(shape, ", "));
    }
  }
  return size;
}

Index axis_index(Index axis, Index rank) {
  if (axis < -rank || axis >= rank) {
    fail(MLP_ERROR_FORMAT, "an array of {} dimensions has no axis {}", rank, axis);
  }
  return axis < 0 ? axis + rank : axis;
}

Shape completed(Shape shape, Index size) {
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    *open = size / std::max<Index>(1, size_of(shape));
  }
  if (shape.size() > kMaxRank || size_of(shape) != size) {
    fail(MLP_ERROR_FORMAT, "the new shape does not fit the values");
  }
  return shape;
}

void require_flat(const Shape& shape, Index width) {
  if (shape.empty() || shape.back() != width) {
    fail(MLP_ERROR_FORMAT, "it works along one axis, not on all {} values of a row", width);
  }
}

std::vector<double> broadcast(std::span<const double> values, std::span<const Index> from,
                              std::span<const Index> to) {
  while (from.size() > to.size() && from.front() == 1) from = from.subspan(1);
  const bool fits = from.size() <= to.size() && size_of(from) == std::ssize(values) &&
                    std::equal(from.rbegin(), from.rend(), to.rbegin(),
                               [](Index have, Index want) { return have == 1 || have == want; });
  if (!fits) {
    fail(MLP_ERROR_FORMAT, "values of shape ({}) do not fit the shape ({})", fmt::join(from, ", "),
         fmt::join(to, ", "));
  }
  std::vector<double> result(size_of(to));
  for (Index index = 0; index < std::ssize(result); ++index) {
    Index rest = index;
    Index source = 0;
    Index stride = 1;
    for (auto have = from.rbegin(), want = to.rbegin(); have != from.rend(); ++have, ++want) {
      if (*have != 1) source += rest % *want * stride;
      rest /= *want;
      stride *= *have;
    }
    result[index] = values[source];
  }
  return result;
}

Floats transposed(std::span<const float> matrix, Index rows, Index columns) {
  constexpr Index kBlock = 16;  // one cache line each way
  Floats result(matrix.size());
  for (Index first = 0; first < rows; first += kBlock) {
    const Index last = std::min(first + kBlock, rows);
    for (Index column = 0; column < columns; ++column) {
      for (Index row = first; row < last; ++row) {
        result[column * rows + row] = matrix[row * columns + column];
      }
    }
  }
  return result;
}

}  // namespace mlp::exchange
