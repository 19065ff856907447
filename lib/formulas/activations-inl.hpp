// Each activation with its first two derivatives. Code pays only for those that it uses.
#if defined(MLP_FORMULAS_ACTIVATIONS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef MLP_FORMULAS_ACTIVATIONS_INL_HPP
#undef MLP_FORMULAS_ACTIVATIONS_INL_HPP
#else
#define MLP_FORMULAS_ACTIVATIONS_INL_HPP
#endif

#include "formulas/kinds.hpp"
#include "formulas/math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::inline MLP_REAL::HWY_NAMESPACE {

struct Curve {
  Vec value;
  Vec slope;
  Vec curvature = zero();
};

HWY_INLINE Curve relu(Vec x) { return {at_least(x, 0), hn::IfThenElseZero(x > zero(), all(1))}; }

HWY_INLINE Curve leaky_relu(Vec x, Real alpha) {
  const Vec slope = hn::IfThenElse(x > zero(), all(1), all(alpha));
  return {x * slope, slope};
}

HWY_INLINE Curve clip(Vec x, Real low, Real high) {
  const Vec value = at_most(at_least(x, low), high);
  return {value, hn::IfThenElseZero(value == x, all(1))};
}

HWY_INLINE Curve elu(Vec x, Real alpha) {
  const Vec below = all(alpha) * expm1_of_negative(at_most(x, 0));
  const auto positive = x > zero();
  return {hn::IfThenElse(positive, x, below), hn::IfThenElse(positive, all(1), below + all(alpha)),
          hn::IfThenZeroElse(positive, below + all(alpha))};
}

// Through exp(-|x|), which cannot overflow and keeps both tails accurate.
HWY_INLINE Curve sigmoid(Vec x) {
  const Vec decay = exp_of_negative(hn::Neg(hn::Abs(x)));
  const Vec upper = all(1) / (all(1) + decay);
  const Vec lower = decay * upper;
  const Vec value = hn::IfThenElse(x < zero(), lower, upper);
  return {value, lower * upper, lower * upper * hn::NegMulAdd(all(2), value, all(1))};
}

HWY_INLINE Vec tanh_of_positive(Vec x) {
  if constexpr (kIsFloat64) {
    // exp(2x) = power * (even + odd) / (even - odd), by Pade's approximant of degree 6. So the
    // whole function takes one division.
    const auto [power, r] = reduce_exponent(at_most(x + x, 40));
    const Vec even = polynomial(r * r, 1, 5.0 / 44, 1.0 / 792, 1.0 / 665280);
    const Vec odd = r * polynomial(r * r, 0.5, 1.0 / 66, 1.0 / 15840);
    const Vec less = power - all(1);
    const Vec more = power + all(1);
    return at_most(hn::MulAdd(even, less, odd * more) / hn::MulAdd(even, more, odd * less), 1);
  }
  // A minimax rational fit on [0, 9], within 0.36 * 2^-24; past 9, tanh rounds to 1.
  const Vec size = at_most(x, 9);
  const Vec square = size * size;
  const Vec above =
      size * polynomial(square, 1, 0.133839756, 0.00349899009, 2.06611639e-5, 1.34196831e-8);
  const Vec below = polynomial(square, 1, 0.46717298, 0.0258901827, 3.29102855e-4, 7.80467303e-7);
  return at_most(above / below, 1);
}

HWY_INLINE Curve tanh(Vec x) {
  const Vec size = tanh_of_positive(hn::Abs(x));
  const Vec value = hn::CopySignToAbs(size, x);
  const Vec slope = hn::NegMulAdd(size, size, all(1));
  return {value, slope, all(-2) * value * slope};
}

// The normal distribution's tail past `size`, given exp(-size^2 / 2). The factor between the two is
// a minimax rational fit in float32, and a Chebyshev fit in (size - 4) / (size + 4) in float64.
HWY_INLINE Vec normal_tail(Vec size, Vec bell) {
  if constexpr (kIsFloat64) {
    const Vec reciprocal = all(1) / (size + all(4));
    return bell * reciprocal *
           polynomial((size - all(4)) * reciprocal, 0.7552851304157515, -0.6078966419718917,
                      0.38713740074221886, -0.18652185795969417, 0.06039657489069947,
                      -0.007540188965593059, -0.0034796923622425332, 0.0016308184418903596,
                      1.3334425401904912e-4, -2.310948183193762e-4, -1.9078665316613576e-6,
                      3.5144181157760973e-5, 7.150055959216099e-7, -5.918892731763236e-6,
                      -6.25132104047868e-7, 1.0198048518135172e-6, 2.6368248576407624e-7,
                      -1.5426320536771075e-7, -7.63808205349045e-8, 1.457859334703646e-8,
                      1.392402399350171e-8, 7.26954547902669e-11, -9.653425420228504e-10);
  }
  return bell * polynomial(size, 1, 0.873114109, 0.363846481, 0.0803676769, 0.00809492823) *
         constant(0.5) /
         polynomial(size, 1, 1.67099893, 1.19710708, 0.466000825, 0.1007329, 0.0101453559);
}

// x * Phi(x), with the normal distribution function.
HWY_INLINE Curve gelu(Vec x) {
  const Vec size = at_most(hn::Abs(x), kIsFloat64 ? 39 : 14);  // past which the bell is 0
  const Vec bell = exp_of_negative(constant(-0.5) * size * size);
  const Vec tail = normal_tail(size, bell);
  const Vec phi = hn::IfThenElse(x < zero(), tail, all(1) - tail);
  const Vec peak = constant(0.3989422804014327);  // 1 / sqrt(2 pi)
  return {x * phi, hn::MulAdd(x * peak, bell, phi),
          peak * bell * hn::NegMulAdd(size, size, all(2))};
}

// x * (1 + tanh u) / 2 = x * sigmoid(2u), with u = sqrt(2 / pi) * (x + 0.044715 x^3).
HWY_INLINE Curve gelu_tanh(Vec x) {
  constexpr double kLinear = 1.5957691216057308;
  constexpr double kCubic = kLinear * 0.044715;
  const Vec bounded = clamped(x, 30);  // keeps the cube finite; the gate is 0 or 1 long before
  const Vec square = bounded * bounded;
  const Curve gate = sigmoid(bounded * polynomial(square, kLinear, kCubic));
  const Vec rise = polynomial(square, kLinear, 3 * kCubic);
  return {x * gate.value, hn::MulAdd(bounded * gate.slope, rise, gate.value),
          hn::MulAdd(gate.slope, polynomial(square, 2 * kLinear, 12 * kCubic),
                     bounded * gate.curvature * rise * rise)};
}

HWY_INLINE Curve silu(Vec x) {
  const Curve gate = sigmoid(x);
  return {x * gate.value, hn::MulAdd(x, gate.slope, gate.value),
          hn::MulAdd(x, gate.curvature, gate.slope + gate.slope)};
}

HWY_INLINE Curve softplus(Vec x) {
  const Vec decay = exp_of_negative(hn::Neg(hn::Abs(x)));
  const Curve gate = sigmoid(x);
  return {at_least(x, 0) + hn::Log1p(kReals, decay), gate.value, gate.slope};
}

// x * tanh(softplus(x)), where the gate is n / (n + 2) with n = e^x (e^x + 2).
HWY_INLINE Curve mish(Vec x) {
  const Vec bounded = at_most(x, 22);  // from where the gate rounds to 1
  const Vec power = exp_of_negative(bounded);
  const Vec n = power * (power + all(2));
  const Vec reciprocal = all(1) / (n + all(2));
  const Vec gate = n * reciprocal;
  const Vec rise = all(4) * power * reciprocal * (power + all(1)) * reciprocal;
  const Vec bend = hn::NegMulAdd(all(2) * gate, power, all(1)) / (power + all(1));
  return {x * at_most(gate, 1), hn::MulAdd(bounded, rise, gate),
          rise * hn::MulAdd(bounded, bend, all(2))};
}

HWY_INLINE Curve softsign(Vec x) {
  const Vec denominator = all(1) + hn::Abs(x);
  const Vec reciprocal = all(1) / denominator;
  const Vec slope = reciprocal * reciprocal;
  return {x / denominator, slope, all(-2) * slope * hn::CopySign(reciprocal, x)};
}

HWY_INLINE Curve sine(Vec x, Real frequency) {
  const SineAndCosine wave = sine_and_cosine(x * all(frequency));
  return {wave.sine, wave.cosine * all(frequency), wave.sine * all(-frequency * frequency)};
}

HWY_INLINE Curve exp(Vec x) {
  const Vec value = exponential(x);
  return {value, value, value};
}

// Calls `use` with the formula of `activation`, as a function from Vec to Curve. Softmax is not
// elementwise: its node passes values through, for softmax_row or the loss to finish.
template <class Use>
HWY_INLINE void with_formula(const Activation& activation, Use use) {
  const auto alpha = [&] { return static_cast<Real>(activation.alpha); };
  switch (activation.kind) {
    using Kind = ActivationKind;
    case Kind::identity:
    case Kind::softmax: return use([](Vec x) HWY_ATTR { return Curve{x, all(1)}; });
    case Kind::relu: return use([](Vec x) HWY_ATTR { return relu(x); });
    case Kind::leaky_relu: return use([a = alpha()](Vec x) HWY_ATTR { return leaky_relu(x, a); });
    case Kind::elu: return use([a = alpha()](Vec x) HWY_ATTR { return elu(x, a); });
    case Kind::sigmoid: return use([](Vec x) HWY_ATTR { return sigmoid(x); });
    case Kind::tanh: return use([](Vec x) HWY_ATTR { return tanh(x); });
    case Kind::gelu: return use([](Vec x) HWY_ATTR { return gelu(x); });
    case Kind::gelu_tanh: return use([](Vec x) HWY_ATTR { return gelu_tanh(x); });
    case Kind::silu: return use([](Vec x) HWY_ATTR { return silu(x); });
    case Kind::softplus: return use([](Vec x) HWY_ATTR { return softplus(x); });
    case Kind::exp: return use([](Vec x) HWY_ATTR { return exp(x); });
    case Kind::mish: return use([](Vec x) HWY_ATTR { return mish(x); });
    case Kind::softsign: return use([](Vec x) HWY_ATTR { return softsign(x); });
    case Kind::sine: return use([a = alpha()](Vec x) HWY_ATTR { return sine(x, a); });
    case Kind::square: return use([](Vec x) HWY_ATTR { return Curve{x * x, x + x, all(2)}; });
    case Kind::clip:
      return use([low = alpha(), high = static_cast<Real>(activation.beta)](Vec x)
                     HWY_ATTR { return clip(x, low, high); });
  }
}

// softmax(logits) = exp(logits - peak) / sum, each in every lane.
struct Softmax {
  Vec peak;
  Vec sum;
};

// Writes exp(logits - peak) for a padded row, with zeros in the padding. It may work in place.
HWY_INLINE Softmax softmax_row(const Real* logits, Index columns, Real* powers) {
  const Vec first = all(logits[0]);
  Vec peak = first;
  for (Index at = 0; at < columns; at += kLanes) {
    peak = hn::Max(peak, hn::IfThenElse(within(at, columns), load(logits + at), first));
  }
  peak = hn::MaxOfLanes(kReals, peak);
  Vec sum = zero();
  for (Index at = 0; at < padded(columns); at += kLanes) {
    const auto real = within(at, columns);
    const Vec power = hn::IfThenElseZero(
        real, exp_of_negative(hn::IfThenElseZero(real, load(logits + at) - peak)));
    store(power, powers + at);
    sum += power;
  }
  return {peak, hn::SumOfLanes(kReals, sum)};
}

}  // namespace mlp::inline MLP_REAL::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
