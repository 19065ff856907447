// Reading and writing one of the caller's rows.
#if defined(MLP_KERNELS_GATHER_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef MLP_KERNELS_GATHER_INL_HPP
#undef MLP_KERNELS_GATHER_INL_HPP
#else
#define MLP_KERNELS_GATHER_INL_HPP
#endif

#include <cstring>
#include <limits>

#include "formulas/math-inl.hpp"
#include "kernels/gather.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::inline MLP_REAL::HWY_NAMESPACE {

using Doubles = hn::ScalableTag<double>;
inline constexpr Doubles kDoubles;
inline constexpr Index kDoubleLanes = hn::MaxLanes(kDoubles);

// The first `count` lanes from `from` and zeros after them. `count` may be out of range either way.
template <class Tag, class T = hn::TFromD<Tag>>
HWY_INLINE hn::Vec<Tag> load_part(Tag tag, const T* from, Index count) {
  constexpr Index kCount = hn::MaxLanes(tag);
  if (count >= kCount) return hn::LoadU(tag, from);
  if (count <= 0) return hn::Zero(tag);
#if HWY_TARGET <= HWY_AVX2
  // Even a masked load waits for every cache line under its vector, and the next may be far away.
  if constexpr (kCount * sizeof(T) > 16) {
    if (count <= kCount / 2)
      return hn::ZeroExtendVector(tag, load_part(hn::Half<Tag>(), from, count));
  }
#endif
#if HWY_MEM_OPS_MIGHT_FAULT
  HWY_ALIGN T lanes[kCount] = {};
#pragma GCC unroll 16
  for (Index lane = 0; lane < kCount - 1; ++lane) {
    if (lane < count) lanes[lane] = from[lane];
  }
  return hn::Load(tag, lanes);
#else
  return hn::MaskedLoad(hn::FirstN(tag, count), tag, from);
#endif
}

template <class Tag, class T = hn::TFromD<Tag>>
HWY_INLINE void store_part(hn::Vec<Tag> value, Tag tag, T* to, Index count) {
  constexpr Index kCount = hn::MaxLanes(tag);
  if (count >= kCount) return hn::StoreU(value, tag, to);
#if HWY_MEM_OPS_MIGHT_FAULT
  HWY_ALIGN T lanes[kCount];
  hn::Store(value, tag, lanes);
#pragma GCC unroll 16
  for (Index lane = 0; lane < kCount - 1; ++lane) {
    if (lane < count) to[lane] = lanes[lane];
  }
#else
  hn::BlendedStore(value, hn::FirstN(tag, count), tag, to);
#endif
}

// Like load_part, converting to the wider type of `tag`.
template <class Tag, class T>
HWY_INLINE auto load_as(Tag tag, const T* from, Index count) {
  const auto stored = load_part(hn::Rebind<T, Tag>(), from, count);
  if constexpr (std::is_same_v<T, hn::TFromD<Tag>>) {
    return stored;
  } else if constexpr (std::is_same_v<T, float>) {
    return hn::PromoteTo(tag, stored);
  } else {
    return from_integers(tag, hn::PromoteTo(hn::Rebind<std::int32_t, Tag>(), stored));
  }
}

// Rounds a vector of doubles to T, and stores its first `count` lanes.
template <class T>
HWY_INLINE void store_as(hn::Vec<Doubles> value, T* to, Index count) {
  if constexpr (std::is_same_v<T, double>) {
    store_part(value, kDoubles, to, count);
  } else {
    const hn::Rebind<T, Doubles> narrow;
    store_part(hn::DemoteTo(narrow, value), narrow, to, count);
  }
}

// Infinity times zero is NaN.
template <class Tag>
HWY_INLINE auto infinity_to_nan(Tag tag, hn::Vec<Tag> value) {
  return hn::MulAdd(value, hn::Zero(tag), value);
}

// Applies the affine part of a scaling to the vector at column `at`, and stores it there in `row`.
template <class To>
HWY_INLINE void store_scaled(hn::Vec<Doubles> given, const Scaling::Tables& scaling, Index at,
                             To* row) {
  const hn::Rebind<To, Doubles> stored;
  const auto value = (given - hn::Load(kDoubles, scaling.offset + at)) *
                     hn::Load(kDoubles, scaling.reciprocal + at);
  if constexpr (std::is_same_v<To, double>) {
    hn::Store(infinity_to_nan(stored, value), stored, row + at);
  } else {
    hn::Store(infinity_to_nan(stored, hn::DemoteTo(stored, value)), stored, row + at);
  }
}

// For a scaling without transforms.
template <class T, class To>
HWY_INLINE void gather_row(const T* from, Index columns, const Scaling::Tables& scaling, To* to) {
  if constexpr (!std::is_same_v<T, double> && std::is_same_v<To, float>) {
    const hn::ScalableTag<To> floats;
    if (scaling.fits_floats) {
      const auto convert = [&](Index at, Index count) HWY_ATTR {
        auto value = load_as(floats, from + at, count);
        if (scaling.shifts) {
          value = value - hn::Load(floats, scaling.offset_high + at) -
                  hn::Load(floats, scaling.offset_low + at);
        }
        value = value * hn::Load(floats, scaling.reciprocal_float + at);
        hn::Store(infinity_to_nan(floats, value), floats, to + at);
      };
      Index at = 0;
      for (; at + kLanes <= columns; at += kLanes) convert(at, kLanes);
      for (; at < padded(columns); at += kLanes) convert(at, columns - at);
      return;
    }
  }
  for (Index at = 0; at < padded(columns); at += kDoubleLanes)
    store_scaled(load_as(kDoubles, from + at, columns - at), scaling, at, to);
}

// Returns false for a row that became NaN.
template <class T>
HWY_INLINE bool scatter_row(const Real* from, Index columns, const Scaling& scaling, T* to) {
  bool finite = true;
  if (scaling.has_transforms()) {
    finite = scaling.scatter_transformed(from, to);
  } else if (std::is_same_v<T, Real> && scaling.is_identity()) {
    for (Index at = 0; at < columns; at += kLanes) {
      const Vec value = load(from + at);
      finite &= hn::AllTrue(kReals, hn::IsFinite(hn::IfThenElseZero(within(at, columns), value)));
      if constexpr (std::is_same_v<T, Real>) store_part(value, kReals, to + at, columns - at);
    }
  } else {
    const Scaling::Tables tables = scaling.tables();
    const auto largest = hn::Set(kDoubles, std::numeric_limits<T>::max());
    for (Index at = 0; at < columns; at += kDoubleLanes) {
      const auto value =
          hn::IfThenElseZero(hn::FirstN(kDoubles, std::min(columns - at, kDoubleLanes)),
                             hn::MulAdd(load_as(kDoubles, from + at, kDoubleLanes),
                                        hn::Load(kDoubles, tables.scale + at),
                                        hn::Load(kDoubles, tables.offset + at)));
      finite &= hn::AllTrue(kDoubles, hn::Abs(value) <= largest);
      store_as(value, to + at, columns - at);
    }
  }
  if (!finite) std::fill_n(to, columns, std::numeric_limits<T>::quiet_NaN());
  return finite;
}

}  // namespace mlp::inline MLP_REAL::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
