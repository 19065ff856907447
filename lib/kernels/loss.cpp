#include "kernels/loss.hpp"

#include "formulas/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/loss.cpp"
#include <hwy/foreach_target.h>

#include "kernels/loss-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::HWY_NAMESPACE {

HWY_FLATTEN double score(const kernels::Objective& objective, kernels::Extent extent,
                         ConstMatrix outputs, const kernels::Answers& answers, float scale,
                         Matrix gradient) {
  return sum_of(Scorer{objective, extent, outputs, answers, scale, gradient}.run());
}

}  // namespace mlp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mlp {

HWY_EXPORT(score);

double kernels::score(const Objective& objective, Extent extent, ConstMatrix outputs,
                      const Answers& answers, float scale, Matrix gradient) {
  return HWY_DYNAMIC_DISPATCH(score)(objective, extent, outputs, answers, scale, gradient);
}

}  // namespace mlp
#endif
