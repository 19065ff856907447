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

#include "core/real.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::inline MLP_REAL::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Reals = hn::ScalableTag<Real>;
using Vec = hn::Vec<Reals>;
inline constexpr Reals kReals;
inline constexpr Index kLanes = hn::MaxLanes(kReals);
static_assert(kLineValues % kLanes == 0);

HWY_INLINE Vec all(Real value) { return hn::Set(kReals, value); }
HWY_INLINE Vec constant(double value) { return all(static_cast<Real>(value)); }
HWY_INLINE Vec zero() { return hn::Zero(kReals); }
HWY_INLINE Vec load(const Real* from) { return hn::Load(kReals, from); }
HWY_INLINE void store(Vec value, Real* to) { hn::Store(value, kReals, to); }
HWY_INLINE Real sum_of(Vec value) { return hn::GetLane(hn::SumOfLanes(kReals, value)); }

// From 32-bit integers, one for each lane of `tag`.
template <class Tag, class Integers>
HWY_INLINE hn::Vec<Tag> from_integers(Tag tag, Integers integers) {
  if constexpr (std::is_same_v<hn::TFromD<Tag>, float>) {
    return hn::ConvertTo(tag, integers);
  } else {
    return hn::PromoteTo(tag, integers);
  }
}

// 1 in lane `lane`, which may be out of range, and 0 in the others.
HWY_INLINE Vec unit_vector(Index lane) {
  const hn::RebindToSigned<Reals> integers;
  const auto hot =
      hn::Iota(integers, 0) == hn::Set(integers, static_cast<hwy::MakeSigned<Real>>(lane));
  return hn::IfThenElseZero(hn::RebindMask(kReals, hot), all(1));
}

// The lanes of the vector at `column` that lie before `columns`.
HWY_INLINE auto within(Index column, Index columns) {
  return hn::FirstN(kReals, std::clamp<Index>(columns - column, 0, kLanes));
}

#if HWY_TARGET <= HWY_SSSE3
// x86 returns the second operand if either is NaN.
HWY_INLINE Vec at_most(Vec x, Real limit) { return hn::Min(all(limit), x); }
HWY_INLINE Vec at_least(Vec x, Real limit) { return hn::Max(all(limit), x); }
#else
HWY_INLINE Vec at_most(Vec x, Real limit) { return hn::IfThenElse(x > all(limit), all(limit), x); }
HWY_INLINE Vec at_least(Vec x, Real limit) { return hn::IfThenElse(x < all(limit), all(limit), x); }
#endif
HWY_INLINE Vec clamped(Vec x, Real limit) { return at_least(at_most(x, limit), -limit); }

// lowest + x * (next + x * (...))
template <class... Higher>
HWY_INLINE Vec polynomial(Vec x, double lowest, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return constant(lowest);
  } else {
    return hn::MulAdd(polynomial(x, higher...), x, constant(lowest));
  }
}

inline constexpr int kFractionBits = kIsFloat64 ? 52 : 23;
// Adding this rounds to a whole number, and leaves that number in the low bits.
inline constexpr double kRounder = kIsFloat64 ? 0x1.8p52 : 0x1.8p23;
// exp() is 0 from -kExpLimit down, and infinite from kExpLimit + 0.5 up.
inline constexpr Real kExpLimit = kIsFloat64 ? 709 : 88;

template <int kBits>
HWY_INLINE Vec shift_bits_left(Vec x) {
  return hn::BitCast(kReals, hn::ShiftLeft<kBits>(hn::BitCast(hn::RebindToUnsigned<Reals>(), x)));
}

// exp(x) = power * exp(reduced), where power is a power of two and |reduced| <= ln(2) / 2.
struct Reduction {
  Vec power;
  Vec reduced;
};

HWY_INLINE Reduction reduce_exponent(Vec x) {
  const Vec rounder = constant(kRounder + (kIsFloat64 ? 1023 : 127));  // with the exponent's bias
  const Vec biased = hn::MulAdd(x, constant(1.4426950408889634), rounder);
  const Vec whole = biased - rounder;
  // ln 2 in two parts; the first has so few bits that its product is exact.
  constexpr double kHigh = kIsFloat64 ? 0x1.62e42feep-1 : 0.693359375;
  constexpr double kLow = kIsFloat64 ? 1.9082149292705877e-10 : -2.12194440e-4;
  const Vec r = hn::MulAdd(whole, constant(-kLow), hn::MulAdd(whole, constant(-kHigh), x));
  return {shift_bits_left<kFractionBits>(biased), r};
}

// exp(x) = power * (1 + reduced * factor)
struct ExpParts {
  Vec power;
  Vec reduced;
  Vec factor;
};

HWY_INLINE ExpParts exp_parts(Vec x) {
  const auto [power, r] = reduce_exponent(x);
  // Fits of expm1(r) / r on |r| <= ln(2) / 2, within a quarter of the last place. They are summed
  // in parts, since a single row waits for each step in turn.
  const Vec square = r * r;
  Vec factor;
  if constexpr (kIsFloat64) {
    const Vec even = polynomial(square, 1, 0.16666666666666669, 0.008333333333330062,
                                1.9841269863053618e-4, 2.7557268459997064e-6, 2.510038549551032e-8);
    const Vec odd = polynomial(square, 0.5000000000000001, 0.04166666666662413,
                               0.0013888888917213717, 2.4801521295954376e-5, 2.7620088445409746e-7);
    factor = hn::MulAdd(odd, r, even);
  } else {
    const Vec higher = hn::MulAdd(polynomial(r, 0.00836659782, 0.00138825132), square,
                                  polynomial(r, 0.166665435, 0.0416672006));
    factor = hn::MulAdd(higher, square, polynomial(r, 1, 0.49999997));
  }
  return {power, r, factor};
}

HWY_INLINE Vec exp_of_negative(Vec x) {
  const ExpParts parts = exp_parts(at_least(x, -kExpLimit));
  return parts.power * hn::MulAdd(parts.reduced, parts.factor, all(1));
}

HWY_INLINE Vec exponential(Vec x) { return exp_of_negative(at_most(x, kExpLimit + Real{0.5})); }

HWY_INLINE Vec expm1_of_negative(Vec x) {
  const ExpParts parts = exp_parts(at_least(x, -kExpLimit));
  return hn::MulAdd(parts.power, parts.reduced * parts.factor, parts.power - all(1));
}

struct SineAndCosine {
  Vec sine;
  Vec cosine;
};

// Accurate to a few last places of 1 for |x| up to 10,000 in float32, and 1e6 in float64. Further
// out, the error grows to that of x itself.
HWY_INLINE SineAndCosine sine_and_cosine(Vec x) {
  const Vec biased = hn::MulAdd(x, constant(0.3183098861837907), constant(kRounder));
  const Vec half_turns = biased - constant(kRounder);
  // Pi in three parts; the first two have so few bits that their products are exact.
  constexpr double kHigh = kIsFloat64 ? 0x1.921fb544p+1 : 3.140625;
  constexpr double kMiddle = kIsFloat64 ? 0x1.0b4611a6p-33 : 9.67502593994140625e-4;
  constexpr double kLow = kIsFloat64 ? 4.044532497591901e-21 : 1.509957990978376e-7;
  Vec r = x;
  for (const double part : {kHigh, kMiddle, kLow}) r = hn::NegMulAdd(half_turns, constant(part), r);
  r = clamped(r, Real{1.625});
  // Chebyshev fits on |r| <= pi / 2.
  const Vec u = r * r;
  const Vec sine =
      kIsFloat64 ? polynomial(u, -0.16666666666666666, 0.008333333333333316, -1.9841269841254795e-4,
                              2.7557319219115013e-6, -2.505210761086116e-8, 1.6058976915095007e-10,
                              -7.643957622560617e-13, 2.7312868913092307e-15)
                 : polynomial(u, -0.16666665958, 0.0083332415922, -1.9822666313e-4, 2.63451956e-6);
  const Vec cosine =
      kIsFloat64 ? polynomial(u, 1, -0.5, 0.04166666666666633, -0.001388888888886037,
                              2.4801587292354853e-5, -2.7557317755697796e-7, 2.0876630114624257e-9,
                              -1.1464665875253933e-11, 4.627376904067557e-14)
                 : polynomial(u, 1, -0.5, 0.041666659302, -0.0013888650236, 2.4774473126e-5,
                              -2.629505188e-7);
  const Vec sign = shift_bits_left<8 * sizeof(Real) - 1>(biased);  // of an odd number of half turns
  return {hn::Xor(hn::MulAdd(sine * u, r, r), sign), hn::Xor(cosine, sign)};
}

}  // namespace mlp::inline MLP_REAL::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
