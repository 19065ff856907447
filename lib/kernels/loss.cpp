#include "kernels/loss.hpp"

#include "formulas/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/loss.cpp"
#include <hwy/foreach_target.h>

#include "kernels/loss-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::inline MLP_REAL::HWY_NAMESPACE {

HWY_FLATTEN double score(const Objective& objective, kernels::Extent extent, ConstMatrix outputs,
                         const kernels::Answers& answers, Real scale, Matrix gradient) {
  return sum_of(Scorer{objective, extent, outputs, answers, scale, gradient}.run());
}

HWY_FLATTEN double score_known(kernels::Extent extent, ConstMatrix actual, ConstMatrix targets,
                               const Real* weights, Real scale, Matrix gradient) {
  Vec total = zero();
  for (Index row = 0; row < extent.rows; ++row) {
    for (Index at = 0; at < padded(extent.columns); at += kLanes) {
      const Vec target = load(targets.row(row) + at);
      const auto known = hn::AndNot(hn::IsNaN(target), within(at, extent.columns));
      const Curve loss =
          squared_error(load(actual.row(row) + at), target, weights == nullptr ? 1 : weights[row]);
      total += hn::IfThenElseZero(known, loss.value);
      store(hn::IfThenElseZero(known, loss.slope * all(scale)), gradient.row(row) + at);
    }
  }
  return sum_of(total);
}

}  // namespace mlp::inline MLP_REAL::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mlp {

HWY_EXPORT(score);
HWY_EXPORT(score_known);

double kernels::score_known(Extent extent, ConstMatrix actual, ConstMatrix targets,
                            const Real* weights, Real scale, Matrix gradient) {
  return HWY_DYNAMIC_DISPATCH(score_known)(extent, actual, targets, weights, scale, gradient);
}

double kernels::score(const Objective& objective, Extent extent, ConstMatrix outputs,
                      const Answers& answers, Real scale, Matrix gradient) {
  return HWY_DYNAMIC_DISPATCH(score)(objective, extent, outputs, answers, scale, gradient);
}

}  // namespace mlp
#endif
