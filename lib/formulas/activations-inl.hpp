// Each activation with its derivative. Code that uses only the value does not pay for the slope.
#if defined(MLP_FORMULAS_ACTIVATIONS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef MLP_FORMULAS_ACTIVATIONS_INL_HPP
#undef MLP_FORMULAS_ACTIVATIONS_INL_HPP
#else
#define MLP_FORMULAS_ACTIVATIONS_INL_HPP
#endif

#include "formulas/kinds.hpp"
#include "formulas/math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::HWY_NAMESPACE {

struct Curve {
  Vec value;
  Vec slope;
};

HWY_INLINE Curve relu(Vec x) { return {at_least(x, 0), hn::IfThenElseZero(x > zero(), all(1))}; }

HWY_INLINE Curve leaky_relu(Vec x, float alpha) {
  const Vec slope = hn::IfThenElse(x > zero(), all(1), all(alpha));
  return {x * slope, slope};
}

HWY_INLINE Curve elu(Vec x, float alpha) {
  const Vec below = all(alpha) * expm1_of_negative(at_most(x, 0));
  const auto positive = x > zero();
  return {hn::IfThenElse(positive, x, below), hn::IfThenElse(positive, all(1), below + all(alpha))};
}

// Through exp(-|x|), which cannot overflow and keeps both tails accurate.
HWY_INLINE Curve sigmoid(Vec x) {
  const Vec decay = exp_of_negative(hn::Neg(hn::Abs(x)));
  const Vec upper = all(1) / (all(1) + decay);
  const Vec lower = decay * upper;
  return {hn::IfThenElse(x < zero(), lower, upper), lower * upper};
}

// A minimax rational fit on [0, 9], within 0.36 * 2^-24; past 9, tanh rounds to 1.
HWY_INLINE Curve tanh(Vec x) {
  const Vec size = at_most(hn::Abs(x), 9);
  const Vec square = size * size;
  const Vec above =
      size * polynomial(square, 1, 0.133839756F, 0.00349899009F, 2.06611639e-5F, 1.34196831e-8F);
  const Vec below =
      polynomial(square, 1, 0.46717298F, 0.0258901827F, 3.29102855e-4F, 7.80467303e-7F);
  const Vec ratio = at_most(above / below, 1);
  return {hn::CopySignToAbs(ratio, x), hn::NegMulAdd(ratio, ratio, all(1))};
}

// x * Phi(x). The normal tail is the bell curve times a minimax rational fit of
// erfcx(|x| / sqrt 2) / 2 on [0, 14], past which the bell is 0 in float32.
HWY_INLINE Curve gelu(Vec x) {
  const Vec size = at_most(hn::Abs(x), 14);
  const Vec bell = exp_of_negative(all(-0.5F) * size * size);
  const Vec tail =
      bell * polynomial(size, 1, 0.873114109F, 0.363846481F, 0.0803676769F, 0.00809492823F) *
      all(0.5F) /
      polynomial(size, 1, 1.67099893F, 1.19710708F, 0.466000825F, 0.1007329F, 0.0101453559F);
  const Vec phi = hn::IfThenElse(x < zero(), tail, all(1) - tail);
  return {x * phi, hn::MulAdd(x * all(0.39894228F), bell, phi)};  // 1 / sqrt(2 pi)
}

// x * (1 + tanh u) / 2 = x * sigmoid(2u), with u = sqrt(2 / pi) * (x + 0.044715 x^3).
HWY_INLINE Curve gelu_tanh(Vec x) {
  constexpr float kLinear = 1.59576912F;
  constexpr float kCubic = kLinear * 0.044715F;
  const Vec bounded = clamped(x, 20);  // keeps the cube finite; the gate is 0 or 1 long before
  const Vec square = bounded * bounded;
  const Curve gate = sigmoid(bounded * polynomial(square, kLinear, kCubic));
  return {x * gate.value,
          hn::MulAdd(bounded * gate.slope, polynomial(square, kLinear, 3 * kCubic), gate.value)};
}

HWY_INLINE Curve silu(Vec x) {
  const Curve gate = sigmoid(x);
  return {x * gate.value, hn::MulAdd(x, gate.slope, gate.value)};
}

HWY_INLINE Curve softplus(Vec x) {
  const Vec decay = exp_of_negative(hn::Neg(hn::Abs(x)));
  return {at_least(x, 0) + hn::Log1p(kFloats, decay), sigmoid(x).value};
}

// Calls `use` with the formula of `activation`, as a function from Vec to Curve. Softmax is not
// elementwise: its layer passes values through, for softmax_row or the loss to finish.
template <class Use>
HWY_INLINE void with_formula(Activation activation, Use use) {
  const float alpha = activation.alpha;
  switch (activation.kind) {
    using Kind = ActivationKind;
    case Kind::identity:
    case Kind::softmax: return use([](Vec x) HWY_ATTR { return Curve{x, all(1)}; });
    case Kind::relu: return use([](Vec x) HWY_ATTR { return relu(x); });
    case Kind::leaky_relu: return use([=](Vec x) HWY_ATTR { return leaky_relu(x, alpha); });
    case Kind::elu: return use([=](Vec x) HWY_ATTR { return elu(x, alpha); });
    case Kind::sigmoid: return use([](Vec x) HWY_ATTR { return sigmoid(x); });
    case Kind::tanh: return use([](Vec x) HWY_ATTR { return tanh(x); });
    case Kind::gelu: return use([](Vec x) HWY_ATTR { return gelu(x); });
    case Kind::gelu_tanh: return use([](Vec x) HWY_ATTR { return gelu_tanh(x); });
    case Kind::silu: return use([](Vec x) HWY_ATTR { return silu(x); });
    case Kind::softplus: return use([](Vec x) HWY_ATTR { return softplus(x); });
    case Kind::exp:
      return use([](Vec x) HWY_ATTR { return Curve{exponential(x), exponential(x)}; });
  }
}

// softmax(logits) = exp(logits - peak) / sum, each in every lane.
struct Softmax {
  Vec peak;
  Vec sum;
};

// Writes exp(logits - peak) for a padded row, with zeros in the padding. It may work in place.
HWY_INLINE Softmax softmax_row(const float* logits, Index columns, float* powers) {
  const Vec first = all(logits[0]);
  Vec peak = first;
  for (Index at = 0; at < columns; at += kLanes) {
    peak = hn::Max(peak, hn::IfThenElse(within(at, columns), load(logits + at), first));
  }
  peak = hn::MaxOfLanes(kFloats, peak);
  Vec sum = zero();
  for (Index at = 0; at < padded(columns); at += kLanes) {
    const auto real = within(at, columns);
    const Vec power = hn::IfThenElseZero(
        real, exp_of_negative(hn::IfThenElseZero(real, load(logits + at) - peak)));
    store(power, powers + at);
    sum += power;
  }
  return {peak, hn::SumOfLanes(kFloats, sum)};
}

}  // namespace mlp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
