// Each loss with its derivative by the output; for a loss with a link, by the value before it.
#if defined(MLP_FORMULAS_LOSSES_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef MLP_FORMULAS_LOSSES_INL_HPP
#undef MLP_FORMULAS_LOSSES_INL_HPP
#else
#define MLP_FORMULAS_LOSSES_INL_HPP
#endif

#include "formulas/activations-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::inline MLP_REAL::HWY_NAMESPACE {

// `factor` times the squared error.
HWY_INLINE Curve squared_error(Vec output, Vec target, Real factor) {
  const Vec error = output - target;
  const Vec scaled = error * all(factor);
  return {scaled * error, scaled + scaled};
}

HWY_INLINE Curve absolute_error(Vec output, Vec target) {
  const Vec error = output - target;
  return {hn::Abs(error), hn::IfThenZeroElse(error == zero(), hn::CopySign(all(1), error))};
}

HWY_INLINE Curve huber(Vec output, Vec target, Real delta) {
  const Vec error = output - target;
  const Vec slope = clamped(error, delta);
  return {slope * hn::NegMulAdd(constant(0.5), slope, error), slope};
}

HWY_INLINE Curve binary_cross_entropy(Vec logit, Vec target) {
  const Curve log_sum = softplus(logit);
  return {hn::NegMulAdd(logit, target, log_sum.value), log_sum.slope - target};
}

// The negative log-likelihood of a count, less the term that depends on the count alone.
HWY_INLINE Curve poisson(Vec log_rate, Vec target) {
  const Vec rate = exponential(log_rate);
  return {hn::NegMulAdd(log_rate, target, rate), rate - target};
}

// One class's part of softmax cross-entropy. A row's loss is log(softmax.sum) plus these values.
HWY_INLINE Curve cross_entropy_term(Vec logit, Vec probability, Vec target,
                                    const Softmax& softmax) {
  return {target * (softmax.peak - logit), probability - target};
}

// Calls `use` with the formula of any loss but cross_entropy, as a function of output and target.
template <class Use>
HWY_INLINE void with_formula(Loss loss, Real huber_delta, Use use) {
  switch (loss) {
    case Loss::mse:
    case Loss::half_sse:
      return use([factor = loss == Loss::mse ? Real{1} : Real{0.5}](Vec y, Vec t)
                     HWY_ATTR { return squared_error(y, t, factor); });
    case Loss::mae: return use([](Vec y, Vec t) HWY_ATTR { return absolute_error(y, t); });
    case Loss::huber: return use([=](Vec y, Vec t) HWY_ATTR { return huber(y, t, huber_delta); });
    case Loss::poisson: return use([](Vec y, Vec t) HWY_ATTR { return poisson(y, t); });
    case Loss::binary_cross_entropy:
      return use([](Vec y, Vec t) HWY_ATTR { return binary_cross_entropy(y, t); });
    case Loss::cross_entropy: return;
  }
}

}  // namespace mlp::inline MLP_REAL::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
