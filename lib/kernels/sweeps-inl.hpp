// The sweeps that both tiles and single rows run.
#if defined(MLP_KERNELS_SWEEPS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef MLP_KERNELS_SWEEPS_INL_HPP
#undef MLP_KERNELS_SWEEPS_INL_HPP
#else
#define MLP_KERNELS_SWEEPS_INL_HPP
#endif

#include "formulas/activations-inl.hpp"
#include "kernels/sweeps.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::inline MLP_REAL::HWY_NAMESPACE {

using kernels::Extent;

// Stores formula(read) over the padded rows of `to`. read(matrix) loads from the same place.
template <class Formula>
HWY_INLINE void sweep(Extent extent, Matrix to, const Formula& formula) {
  const Index columns = padded(extent.columns);
  for (Index row = 0; row < extent.rows; ++row) {
    for (Index at = 0; at < columns; at += kLanes) {
      store(formula([&](ConstMatrix from) HWY_ATTR { return load(from.row(row) + at); }),
            to.row(row) + at);
    }
  }
}

// Keeps the first kOrder derivatives. The columns are whole vectors, and `bias` may be null.
template <int kOrder>
HWY_INLINE void activate_tile(const Activation& activation, Extent extent, ConstMatrix sums,
                              const Real* bias, kernels::Curves to) {
  const Index columns = extent.columns;
  with_formula(activation, [&](auto formula) HWY_ATTR {
    for (Index row = 0; row < extent.rows; ++row) {
      for (Index at = 0; at < columns; at += kLanes) {
        const Vec sum = load(sums.row(row) + at);
        const Curve curve = formula(bias == nullptr ? sum : sum + load(bias + at));
        store(curve.value, to.values.row(row) + at);
        if constexpr (kOrder > 0) store(curve.slope, to.slopes.row(row) + at);
        if constexpr (kOrder > 1) store(curve.curvature, to.curvatures.row(row) + at);
      }
    }
  });
}

HWY_INLINE void softmax_in_place(Real* values, Index columns) {
  const Vec reciprocal = all(1) / softmax_row(values, columns, values).sum;
  for (Index at = 0; at < columns; at += kLanes) store(load(values + at) * reciprocal, values + at);
}

}  // namespace mlp::inline MLP_REAL::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
