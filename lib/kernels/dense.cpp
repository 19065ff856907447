// The dense products that libmlp does itself.
#include <bit>

#include "kernels/products.hpp"

#include "formulas/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dense.cpp"
#include <hwy/foreach_target.h>

#include "kernels/tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::inline MLP_REAL::HWY_NAMESPACE {
namespace {

// Rows from `row` on in tiles of kRows, and the rest in smaller ones.
template <int kRows, int kVectors>
HWY_INLINE void multiply_columns(const Product& p, Index row, Index column) {
  for (; row + kRows <= p.rows; row += kRows) multiply_tile<kRows, kVectors>(p, row, column);
  // Three rows or fewer have too few sums to hide the FMA's latency, so they stay together.
  if constexpr (kRows > 1) multiply_columns<(kRows > 4 ? 4 : kRows - 1), kVectors>(p, row, column);
}

HWY_INLINE void transpose_square(Vec (&rows)[kLanes]) {
#if HWY_TARGET != HWY_SCALAR
  // Each round rotates the bits of an element's index by one, so log2(kLanes) swap row and column.
  unrolled<std::countr_zero(unsigned{kLanes})>([&](int /*round*/) HWY_ATTR {
    Vec next[kLanes];
    unrolled<kLanes / 2>([&](int i) HWY_ATTR {
      next[i] = hn::ConcatEven(kReals, rows[2 * i + 1], rows[2 * i]);
      next[kLanes / 2 + i] = hn::ConcatOdd(kReals, rows[2 * i + 1], rows[2 * i]);
    });
    unrolled<kLanes>([&](int i) HWY_ATTR { rows[i] = next[i]; });
  });
#else
  (void)rows;
#endif
}

}  // namespace

HWY_FLATTEN void multiply_direct(const Product& product) {
  const Product p = product;  // a copy that the stores cannot alias
  if (p.rows == 1) return multiply_row(p);
  // The tile takes three quarters of the registers; a row of b and a factor from a take the rest.
  constexpr int kMostVectors = std::min<int>(kRegisters / 8, sizeof(Vec) == 16 ? 2 : 4);
  for_each_run<kMostVectors>(0, p.columns, [&](auto vectors, Index column) HWY_ATTR {
    multiply_columns<std::min(8, kRegisters * 3 / 4 / vectors()), vectors()>(p, 0, column);
  });
}

HWY_FLATTEN void multiply_by_transposed(const Product& product) {
  const Product p = product;
  for (Index row = 0; row < p.rows; ++row) {
    for (Index column = 0; column < padded(p.columns); column += kLanes) {
      const Vec dots = dot_rows_from(p.a + row * p.a_row_step, p.b, column, p.columns, p.depth);
      Real* const c = p.c.row(row) + column;
      store(p.accumulate ? load(c) + dots : dots, c);
    }
  }
}

HWY_FLATTEN void transpose(ConstMatrix from, Index rows, Index columns, Matrix to) {
  for (Index row = 0; row < padded(rows); row += kLanes) {
    for (Index column = 0; column < columns; column += kLanes) {
      Vec square[kLanes];
      unrolled<kLanes>([&](int i) HWY_ATTR {
        square[i] = row + i < rows ? load(from.row(row + i) + column) : zero();
      });
      transpose_square(square);
      unrolled<kLanes>([&](int i) HWY_ATTR { store(square[i], to.row(column + i) + row); });
    }
  }
}

}  // namespace mlp::inline MLP_REAL::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mlp {

HWY_EXPORT(multiply_direct);
HWY_EXPORT(multiply_by_transposed);
HWY_EXPORT(transpose);

void kernels::multiply_direct(const Product& product) {
  HWY_DYNAMIC_DISPATCH(multiply_direct)(product);
}
void kernels::multiply_by_transposed(const Product& product) {
  HWY_DYNAMIC_DISPATCH(multiply_by_transposed)(product);
}
void kernels::transpose(ConstMatrix from, Index rows, Index columns, Matrix to) {
  HWY_DYNAMIC_DISPATCH(transpose)(from, rows, columns, to);
}

}  // namespace mlp
#endif
