// The register tiles of the products.
#if defined(MLP_KERNELS_TILES_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef MLP_KERNELS_TILES_INL_HPP
#undef MLP_KERNELS_TILES_INL_HPP
#else
#define MLP_KERNELS_TILES_INL_HPP
#endif

#include "formulas/math-inl.hpp"
#include "kernels/products.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::inline MLP_REAL::HWY_NAMESPACE {

using kernels::Product;

// Two FMA pipes with a latency of four cycles need this many independent sums.
inline constexpr int kChains = 8;
inline constexpr int kRegisters = HWY_TARGET <= HWY_AVX3 || HWY_TARGET == HWY_NEON ? 32 : 16;

// Calls step(index) for 0 to kCount - 1, unrolled, so that arrays of vectors stay in registers.
template <int kCount, class Step>
HWY_INLINE void unrolled(const Step& step) {
#pragma GCC unroll 32
  for (int index = 0; index < kCount; ++index) step(index);
}

// Calls use(integral_constant<vectors>, column) over runs of at most kMost vectors.
template <int kMost, class Use>
HWY_INLINE void for_each_run(Index column, Index columns, const Use& use) {
  for (; column + kMost * kLanes <= columns; column += kMost * kLanes) {
    use(std::integral_constant<int, kMost>{}, column);
  }
  // What is left is a multiple of kLineValues.
  constexpr int kNext = (kMost - 1) / (kLineValues / kLanes) * (kLineValues / kLanes);
  if constexpr (kNext > 0) {
    for_each_run<kNext>(column, columns, use);
  } else {
    static_assert((kLineValues / kLanes) % kMost == 0);
  }
}

// kRows x kVectors of a product, with the depth dealt over kSplit sets of sums.
template <int kRows, int kVectors, int kSplit = 1>
HWY_INLINE void multiply_tile(const Product& p, Index row, Index column) {
  constexpr int kSums = kRows * kVectors;
  Real* const c = p.c.row(row) + column;
  const Index c_stride = p.c.stride;
  Vec sums[kSplit][kSums];
  unrolled<kSplit * kSums>([&](int i) HWY_ATTR { sums[i / kSums][i % kSums] = zero(); });
  if (p.accumulate) {
    unrolled<kSums>([&](int i) HWY_ATTR {
      sums[0][i] = load(c + i / kVectors * c_stride + i % kVectors * kLanes);
    });
  }

  const Real* a = p.a + row * p.a_row_step;
  const Real* b = p.b.data + column;
  const auto advance = [&](int part) HWY_ATTR {
    Vec weights[kVectors];
    unrolled<kVectors>([&](int v) HWY_ATTR { weights[v] = load(b + v * kLanes); });
    unrolled<kRows>([&](int r) HWY_ATTR {
      const Vec factor = all(a[r * p.a_row_step]);
      unrolled<kVectors>([&](int v) HWY_ATTR {
        sums[part][r * kVectors + v] = hn::MulAdd(factor, weights[v], sums[part][r * kVectors + v]);
      });
    });
    a += p.a_depth_step;
    b += p.b.stride;
  };
  Index left = p.depth;
  for (; left >= kSplit; left -= kSplit) unrolled<kSplit>(advance);
  if constexpr (kSplit > 1) {
    unrolled<kSplit - 1>([&](int part) HWY_ATTR {
      if (part < left) advance(part);
    });
  }

  unrolled<kSums>([&](int i) HWY_ATTR {
    Vec total = sums[0][i];
    if constexpr (kSplit > 1) total += sums[1][i];
    if constexpr (kSplit > 2) total += sums[2][i] + sums[3][i];
    store(total, c + i / kVectors * c_stride + i % kVectors * kLanes);
  });
}

// A product of one row. With few vectors it has too few sums, unless the depth is split.
HWY_INLINE void multiply_row(const Product& p) {
  for_each_run<kChains>(0, p.columns, [&](auto vectors, Index column) HWY_ATTR {
    multiply_tile<1, vectors(), (vectors() >= kChains ? 1 : vectors() > 2 ? 2 : 4)>(p, 0, column);
  });
}

#if HWY_TARGET != HWY_SCALAR
// The sums of neighbouring lanes: those of `low`, then those of `high`.
HWY_INLINE Vec add_neighbours(Vec low, Vec high) {
  return hn::ConcatEven(kReals, high, low) + hn::ConcatOdd(kReals, high, low);
}
#endif

// Lane i of the result is the sum of the lanes of vectors[i].
HWY_INLINE Vec sum_each(Vec (&vectors)[kLanes]) {
#if HWY_TARGET != HWY_SCALAR
  // Each round halves the vectors. The tree is walked as a queue.
  Vec queue[2 * kLanes - 1];
  unrolled<kLanes>([&](int i) HWY_ATTR { queue[i] = vectors[i]; });
  unrolled<kLanes - 1>(
      [&](int i) HWY_ATTR { queue[kLanes + i] = add_neighbours(queue[2 * i], queue[2 * i + 1]); });
  return queue[2 * kLanes - 2];
#else
  return vectors[0];
#endif
}

// The dot products of `a` with the first `count` rows of `b`, one a lane; zero in the others.
HWY_INLINE Vec dot_rows(const Real* a, ConstMatrix b, Index count, Index depth) {
  Vec sums[kLanes];
  unrolled<kLanes>([&](int i) HWY_ATTR { sums[i] = zero(); });
  for (Index at = 0; at < depth; at += kLanes) {
    const Vec factor = load(a + at);
    unrolled<kLanes>([&](int i) HWY_ATTR {
      if (i < count) sums[i] = hn::MulAdd(factor, load(b.row(i) + at), sums[i]);
    });
  }
  return sum_each(sums);
}

// The same with the rows of `b` from `first` on, of which there are `rows` in all.
HWY_INLINE Vec dot_rows_from(const Real* a, ConstMatrix b, Index first, Index rows, Index depth) {
  const ConstMatrix rest = b.from(std::min(first, rows), 0);
  return rows - first >= kLanes ? dot_rows(a, rest, kLanes, depth)
                                : dot_rows(a, rest, rows - first, depth);
}

}  // namespace mlp::inline MLP_REAL::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
