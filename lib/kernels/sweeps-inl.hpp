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
namespace mlp::HWY_NAMESPACE {

using kernels::Extent;

HWY_INLINE void activate_tile(Activation activation, Extent extent, Matrix values,
                              const float* bias, Matrix slopes) {
  const Index columns = padded(extent.columns);
  with_formula(activation, [&](auto formula) HWY_ATTR {
    for (Index row = 0; row < extent.rows; ++row) {
      for (Index at = 0; at < columns; at += kLanes) {
        const Vec sum = load(values.row(row) + at);
        const Curve curve = formula(bias == nullptr ? sum : sum + load(bias + at));
        store(curve.value, values.row(row) + at);
        if (slopes.data != nullptr) store(curve.slope, slopes.row(row) + at);
      }
    }
  });
}

HWY_INLINE void softmax_in_place(float* values, Index columns) {
  const Vec reciprocal = all(1) / softmax_row(values, columns, values).sum;
  for (Index at = 0; at < columns; at += kLanes) store(load(values + at) * reciprocal, values + at);
}

}  // namespace mlp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
