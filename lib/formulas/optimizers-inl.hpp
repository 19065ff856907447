// Each optimizer's rule, as PyTorch defines it. Each updates its state at `at` and returns the
// direction that the weight moves against.
#if defined(MLP_FORMULAS_OPTIMIZERS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef MLP_FORMULAS_OPTIMIZERS_INL_HPP
#undef MLP_FORMULAS_OPTIMIZERS_INL_HPP
#else
#define MLP_FORMULAS_OPTIMIZERS_INL_HPP
#endif

#include "formulas/math-inl.hpp"
#include "formulas/update_rule.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::inline MLP_REAL::HWY_NAMESPACE {

HWY_INLINE Vec running_mean(Vec newest, double gain, Real* at) {
  const Vec old = load(at);
  const Vec mean = hn::MulAdd(constant(gain), newest - old, old);
  store(mean, at);
  return mean;
}

HWY_INLINE Vec root_mean_square(const UpdateRule& rule, Vec gradient, Real* at) {
  return hn::Sqrt(running_mean(gradient * gradient, rule.square_gain, at)) + constant(rule.epsilon);
}

HWY_INLINE Vec with_momentum(const UpdateRule& rule, Vec direction, Real* at) {
  const Vec velocity = hn::MulAdd(constant(rule.momentum), load(at), direction);
  store(velocity, at);
  return rule.nesterov ? hn::MulAdd(constant(rule.momentum), velocity, direction) : velocity;
}

// Calls `use` with the rule as a function of the gradient and the position in the state: `means`
// is the momentum or Adam's mean gradient, and `squares` the mean squared gradient.
template <class Use>
HWY_INLINE void with_formula(const UpdateRule& rule, Real* means, Real* squares, Use use) {
  if (is_adam(rule.optimizer)) {
    use([=](Vec gradient, Index at) HWY_ATTR {
      return running_mean(gradient, rule.mean_gain, means + at) /
             root_mean_square(rule, gradient, squares + at);
    });
    return;
  }
  use([=](Vec direction, Index at) HWY_ATTR {
    if (rule.optimizer == Optimizer::rmsprop)
      direction = direction / root_mean_square(rule, direction, squares + at);
    return means == nullptr ? direction : with_momentum(rule, direction, means + at);
  });
}

}  // namespace mlp::inline MLP_REAL::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
