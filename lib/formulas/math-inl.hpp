// Vectors, and the elementary functions that the formulas share. All pass a NaN through, which
// Highway's Exp, Min and Max do not. The guard is Highway's: it opens once per instruction set.
#if defined(MLP_FORMULAS_MATH_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef MLP_FORMULAS_MATH_INL_HPP
#undef MLP_FORMULAS_MATH_INL_HPP
#else
#define MLP_FORMULAS_MATH_INL_HPP
#endif

#include "formulas/targets.hpp"

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "core/index.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Vec = hn::Vec<Floats>;
inline constexpr Floats kFloats;
inline constexpr Index kLanes = hn::MaxLanes(kFloats);
static_assert(kLineFloats % kLanes == 0);

HWY_INLINE Vec all(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Vec zero() { return hn::Zero(kFloats); }
HWY_INLINE Vec load(const float* from) { return hn::Load(kFloats, from); }
HWY_INLINE void store(Vec value, float* to) { hn::Store(value, kFloats, to); }
HWY_INLINE float sum_of(Vec value) { return hn::GetLane(hn::SumOfLanes(kFloats, value)); }

// The lanes of the vector at `column` that lie before `columns`.
HWY_INLINE auto within(Index column, Index columns) {
  return hn::FirstN(kFloats, std::clamp<Index>(columns - column, 0, kLanes));
}

#if HWY_TARGET <= HWY_SSSE3
// x86 returns the second operand if either is NaN.
HWY_INLINE Vec at_most(Vec x, float limit) { return hn::Min(all(limit), x); }
HWY_INLINE Vec at_least(Vec x, float limit) { return hn::Max(all(limit), x); }
#else
HWY_INLINE Vec at_most(Vec x, float limit) { return hn::IfThenElse(x > all(limit), all(limit), x); }
HWY_INLINE Vec at_least(Vec x, float limit) {
  return hn::IfThenElse(x < all(limit), all(limit), x);
}
#endif
HWY_INLINE Vec clamped(Vec x, float limit) { return at_least(at_most(x, limit), -limit); }

// lowest + x * (next + x * (...))
template <class... Higher>
HWY_INLINE Vec polynomial(Vec x, float lowest, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return all(lowest);
  } else {
    return hn::MulAdd(polynomial(x, higher...), x, all(lowest));
  }
}

// exp(x) = power * (1 + reduced * factor), where power is a power of two.
struct ExpParts {
  Vec power;
  Vec reduced;
  Vec factor;
};

// For x from -88, where the power is 0, to 88.5, where it is infinite.
HWY_INLINE ExpParts exp_parts(Vec x) {
  // Adding 1.5 * 2^23 rounds to a whole number, and leaves it in the low bits with the exponent's
  // bias on top.
  const Vec rounder = all(0x1.8p23F + 127);
  const Vec biased = hn::MulAdd(x, all(1.44269504F), rounder);
  const Vec whole = biased - rounder;
  // ln 2 in two parts; the first has so few bits that its product is exact.
  const Vec reduced =
      hn::MulAdd(whole, all(2.12194440e-4F), hn::MulAdd(whole, all(-0.693359375F), x));
  const hn::RebindToUnsigned<Floats> bits;
  // A minimax fit of expm1(r) / r on |r| <= ln(2) / 2, within 0.23 * 2^-24. It is summed in pairs,
  // since a single row waits for each step in turn.
  const Vec square = reduced * reduced;
  const Vec higher = hn::MulAdd(polynomial(reduced, 0.00836659782F, 0.00138825132F), square,
                                polynomial(reduced, 0.166665435F, 0.0416672006F));
  return {hn::BitCast(kFloats, hn::ShiftLeft<23>(hn::BitCast(bits, biased))), reduced,
          hn::MulAdd(higher, square, polynomial(reduced, 1, 0.49999997F))};
}

HWY_INLINE Vec exp_of_negative(Vec x) {
  const ExpParts parts = exp_parts(at_least(x, -88));
  return parts.power * hn::MulAdd(parts.reduced, parts.factor, all(1));
}

HWY_INLINE Vec exponential(Vec x) { return exp_of_negative(at_most(x, 88.5F)); }

HWY_INLINE Vec expm1_of_negative(Vec x) {
  const ExpParts parts = exp_parts(at_least(x, -88));
  return hn::MulAdd(parts.power, parts.reduced * parts.factor, parts.power - all(1));
}

}  // namespace mlp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
