// Products with so few columns that the lanes go along the layer's inputs instead.
#include "kernels/products.hpp"

#include "formulas/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/thin.cpp"
#include <hwy/foreach_target.h>

#include "kernels/sweeps.hpp"
#include "kernels/tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::inline MLP_REAL::HWY_NAMESPACE {

// Four columns of b at four depths make a square of kLineValues, which meets four values of a row
// of `a`, repeated. The four partial sums of each column are added at the end.
HWY_FLATTEN void multiply_in_squares(const Product& product, Index used) {
#if HWY_TARGET == HWY_SCALAR || defined(MLP_IN_FLOAT64)
  (void)used;
  kernels::multiply_direct(product);
#else
  const Product p = product;
  const Index quads = ceil_div(p.depth, 4);
  alignas(64) Real squares[kernels::kMostThinDepth / 4][4 * kLineValues];
  for (Index quad = 0; quad < quads; ++quad) {
    for (Index column = 0; column < used; column += kLanes) {
      const auto at = [&](Index depth) HWY_ATTR {
        return depth < p.depth ? load(p.b.row(depth) + column) : zero();
      };
      hn::StoreInterleaved4(at(4 * quad), at(4 * quad + 1), at(4 * quad + 2), at(4 * quad + 3),
                            kReals, squares[quad] + 4 * column);
    }
  }

  constexpr int kVectors = kLineValues / kLanes;
  constexpr int kRows = kChains / kVectors;
  const hn::FixedTag<Real, 4> four;
  for (Index first = 0; first < p.rows; first += kRows) {
    const Index rows = std::min<Index>(kRows, p.rows - first);
    const Real* a[kRows];
    unrolled<kRows>([&](int r) HWY_ATTR {
      const Index row = first + std::min<Index>(r, rows - 1);
      a[r] = p.a + row * p.a_row_step;
      if (!p.accumulate)
        unrolled<kVectors>([&](int v) HWY_ATTR { store(zero(), p.c.row(row) + v * kLanes); });
    });
    for (Index column = 0; column < used; column += 4) {
      Vec sums[kChains];
      unrolled<kChains>([&](int i) HWY_ATTR { sums[i] = zero(); });
      for (Index quad = 0; quad < quads; ++quad) {
        unrolled<kChains>([&](int i) HWY_ATTR {
          sums[i] = hn::MulAdd(hn::LoadDup128(kReals, a[i / kVectors] + 4 * quad),
                               load(squares[quad] + 4 * column + i % kVectors * kLanes), sums[i]);
        });
      }
      HWY_ALIGN Real totals[kRows * 4];
      unrolled<kChains / 4>([&](int i) HWY_ATTR {
        store(add_neighbours(add_neighbours(sums[4 * i], sums[4 * i + 1]),
                             add_neighbours(sums[4 * i + 2], sums[4 * i + 3])),
              totals + i * kLanes);
      });
      for (Index r = 0; r < rows; ++r) {
        Real* const c = p.c.row(first + r) + column;
        const auto total = hn::Load(four, totals + 4 * r);
        hn::Store(p.accumulate ? hn::Load(four, c) + total : total, four, c);
      }
    }
  }
#endif
}

}  // namespace mlp::inline MLP_REAL::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mlp {
namespace {

HWY_EXPORT(multiply_in_squares);

// c^T = b^T * a^T, whose rows are long.
void multiply_swapped(const kernels::Product& p, Index used) {
  constexpr Index kRun = 128;
  alignas(64) Real swapped[kLineValues * kRun];
  alignas(64) Real upright[kRun * kLineValues];
  for (Index first = 0; first < p.rows; first += kRun) {
    const Index rows = std::min(kRun, p.rows - first);
    const Matrix c = p.c.from(first, 0);
    kernels::multiply_direct({used,
                              padded(rows),
                              p.depth,
                              p.b.data,
                              1,
                              p.b.stride,
                              {p.a + first, p.a_depth_step},
                              {swapped, kRun},
                              false});
    kernels::transpose({swapped, kRun}, used, padded(rows), {upright, kLineValues});
    if (p.accumulate) {
      kernels::add_scaled({rows, used}, c, 1, {upright, kLineValues}, c);
    } else {
      kernels::copy({rows, used}, {upright, kLineValues}, c);
    }
  }
}

}  // namespace

// Counted in FMAs on whole lines: those saved, against the cost of rearranging the weights.
bool kernels::thin_pays(const Product& p, Index used) {
  if (used > 12) return false;
  if (p.a_depth_step == 1)  // the squares need four values in 128 bits
    return !kIsFloat64 && p.rows * (p.depth - ceil_div(used, 4) * (p.depth / 4 + 6)) > 6 * p.depth;
  return p.depth * (p.rows - used * padded(p.rows) / kLineValues) > 12 * padded(p.rows);
}

void kernels::multiply_thin(const Product& product, Index used) {
  Product line = product;
  line.b = product.b.from(0, product.columns);
  line.c = product.c.from(0, product.columns);
  line.columns = kLineValues;
  if (line.a_depth_step != 1) return multiply_swapped(line, used);
  HWY_DYNAMIC_DISPATCH(multiply_in_squares)(line, used);
}

}  // namespace mlp
#endif
