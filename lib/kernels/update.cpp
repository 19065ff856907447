#include "kernels/update.hpp"

#include "formulas/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/update.cpp"
#include <hwy/foreach_target.h>

#include "formulas/optimizers-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::HWY_NAMESPACE {

HWY_FLATTEN void update(const UpdateRule& given, kernels::Extent extent, ConstMatrix gradient,
                        const kernels::Learnable& learnable, Index offset, Index stride) {
  const UpdateRule rule = given;  // a copy that the stores cannot alias
  float* const values = learnable.values;
  with_formula(rule, learnable.means, learnable.squares, [&](auto direction) HWY_ATTR {
    for (Index row = 0; row < extent.rows; ++row) {
      for (Index column = 0; column < extent.columns; column += kLanes) {
        const Index at = offset + row * stride + column;
        const Vec value = load(values + at);
        const Vec slope = hn::MulAdd(all(rule.l2), value,
                                     load(gradient.row(row) + column) * all(rule.gradient_scale));
        store(hn::NegMulAdd(all(rule.rate), direction(slope, at), value * all(rule.shrink)),
              values + at);
      }
    }
  });
}

}  // namespace mlp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mlp {

HWY_EXPORT(update);

void kernels::update(const UpdateRule& rule, Extent extent, ConstMatrix gradient,
                     const Learnable& learnable, Index offset, Index stride) {
  HWY_DYNAMIC_DISPATCH(update)(rule, extent, gradient, learnable, offset, stride);
}

}  // namespace mlp
#endif
