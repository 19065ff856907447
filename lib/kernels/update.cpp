#include "kernels/update.hpp"

#include "formulas/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/update.cpp"
#include <hwy/foreach_target.h>

#include "formulas/optimizers-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::inline MLP_REAL::HWY_NAMESPACE {

HWY_FLATTEN void update(const UpdateRule& given, kernels::Extent extent, ConstMatrix gradient,
                        const kernels::Trainable& trainable, Index offset, Index stride) {
  const UpdateRule rule = given;  // a copy that the stores cannot alias
  Real* const values = trainable.values;
  with_formula(rule, trainable.means, trainable.squares, [&](auto direction) HWY_ATTR {
    for (Index row = 0; row < extent.rows; ++row) {
      for (Index column = 0; column < extent.columns; column += kLanes) {
        const Index at = offset + row * stride + column;
        const Vec value = load(values + at);
        const Vec slope =
            hn::MulAdd(constant(rule.l2), value,
                       load(gradient.row(row) + column) * constant(rule.gradient_scale));
        store(
            hn::NegMulAdd(constant(rule.rate), direction(slope, at), value * constant(rule.shrink)),
            values + at);
      }
    }
  });
}

}  // namespace mlp::inline MLP_REAL::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mlp {

HWY_EXPORT(update);

void kernels::update(const UpdateRule& rule, Extent extent, ConstMatrix gradient,
                     const Trainable& trainable, Index offset, Index stride) {
  HWY_DYNAMIC_DISPATCH(update)(rule, extent, gradient, trainable, offset, stride);
}

}  // namespace mlp
#endif
