// Products that skip the zeros of their left operand.
#include <bit>

#include "kernels/products.hpp"

#include "formulas/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sparse.cpp"
#include <hwy/foreach_target.h>

#include "kernels/tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::inline MLP_REAL::HWY_NAMESPACE {
namespace {

using kernels::kMaskBits;
using kernels::Mask;

// The loop over a mask's bits runs ahead of the arithmetic, so its mispredicted end costs little.
template <int kVectors>
HWY_INLINE void multiply_sparse_columns(const Product& p, const Mask* masks, Index column) {
  const Real* const b = p.b.data + column;
  for (Index row = 0; row < p.rows; ++row) {
    Mask mask = masks[row];
    if (mask == 0 && p.accumulate) continue;
    const Real* const a = p.a + row * p.a_row_step;
    Real* const c = p.c.row(row) + column;
    Vec sums[kVectors];
    unrolled<kVectors>([&](int v)
                           HWY_ATTR { sums[v] = p.accumulate ? load(c + v * kLanes) : zero(); });
    for (; mask != 0; mask &= mask - 1) {
      const Index at = std::countr_zero(mask);
      const Vec factor = all(a[at * p.a_depth_step]);
      const Real* const weights = b + at * p.b.stride;
      unrolled<kVectors>([&](int v) HWY_ATTR {
        sums[v] = hn::MulAdd(factor, load(weights + v * kLanes), sums[v]);
      });
    }
    unrolled<kVectors>([&](int v) HWY_ATTR { store(sums[v], c + v * kLanes); });
  }
}

// A bit for each of the kLineValues values at `from` that is zero.
HWY_INLINE Mask zeros_in_line(const Real* from) {
  Mask zeros = 0;
  unrolled<kLineValues / kLanes>([&](int v) HWY_ATTR {
    std::uint8_t bytes[8];
    hn::StoreMaskBits(kReals, load(from + v * kLanes) == zero(), bytes);
    Mask bits = bytes[0];
    if constexpr (kLanes > 8) bits |= Mask{bytes[1]} << 8U;
    zeros |= bits << (v * kLanes);
  });
  return zeros;
}

// Exchanges the off-diagonal quarters of every square of 2 * kSide bits, then of smaller ones.
template <int kSide>
HWY_INLINE void transpose_bits(Mask* HWY_RESTRICT masks) {
  constexpr Mask kLowHalves = ~Mask{0} / ((Mask{1} << kSide) + 1);
  for (Index square = 0; square < kMaskBits; square += 2 * kSide) {
    for (Index row = square; row < square + kSide; ++row) {
      const Mask differences = ((masks[row] >> kSide) ^ masks[row + kSide]) & kLowHalves;
      masks[row] ^= differences << kSide;
      masks[row + kSide] ^= differences;
    }
  }
  if constexpr (kSide > 1) transpose_bits<kSide / 2>(masks);
}

}  // namespace

HWY_FLATTEN void multiply_sparse(const Product& product, const Mask* masks) {
  const Product p = product;  // a copy that the stores cannot alias
  for_each_run<kChains>(0, p.columns, [&](auto vectors, Index column) HWY_ATTR {
    multiply_sparse_columns<vectors()>(p, masks, column);
  });
}

HWY_FLATTEN Index find_nonzeros(ConstMatrix matrix, Index rows, Index columns, Mask* masks,
                                Index mask_stride) {
  Index count = 0;
  for (Index row = 0; row < rows; ++row) {
    for (Index first = 0; first < columns; first += kMaskBits) {
      const Index width = std::min(kMaskBits, columns - first);
      Mask zeros = 0;
      unrolled<kMaskBits / kLineValues>([&](int line) HWY_ATTR {
        const Index at = line * kLineValues;
        if (at < width) zeros |= zeros_in_line(matrix.row(row) + first + at) << at;
      });
      const Mask mask = ~zeros & (~Mask{0} >> (kMaskBits - width));
      masks[first / kMaskBits * mask_stride + row] = mask;
      count += std::popcount(mask);
    }
  }
  return count;
}

void transpose_masks(const Mask* of_rows, Index rows, Mask* of_columns) {
  std::fill(std::copy_n(of_rows, rows, of_columns), of_columns + kMaskBits, 0);
  transpose_bits<kMaskBits / 2>(of_columns);
}

}  // namespace mlp::inline MLP_REAL::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mlp {

HWY_EXPORT(multiply_sparse);
HWY_EXPORT(find_nonzeros);
HWY_EXPORT(transpose_masks);

void kernels::multiply_sparse(const Product& product, const Mask* masks) {
  HWY_DYNAMIC_DISPATCH(multiply_sparse)(product, masks);
}
Index kernels::find_nonzeros(ConstMatrix matrix, Index rows, Index columns, Mask* masks,
                             Index mask_stride) {
  return HWY_DYNAMIC_DISPATCH(find_nonzeros)(matrix, rows, columns, masks, mask_stride);
}
void kernels::transpose_masks(const Mask* of_rows, Index rows, Mask* of_columns) {
  HWY_DYNAMIC_DISPATCH(transpose_masks)(of_rows, rows, of_columns);
}

}  // namespace mlp
#endif
