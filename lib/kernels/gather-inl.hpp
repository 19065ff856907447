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
namespace mlp::HWY_NAMESPACE {

using Doubles = hn::ScalableTag<double>;
inline constexpr Doubles kDoubles;
inline constexpr Index kDoubleLanes = hn::MaxLanes(kDoubles);
inline constexpr hn::Rebind<float, Doubles> kNarrowed;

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
    const auto integers = hn::PromoteTo(hn::Rebind<std::int32_t, Tag>(), stored);
    if constexpr (std::is_same_v<hn::TFromD<Tag>, float>) {
      return hn::ConvertTo(tag, integers);
    } else {
      return hn::PromoteTo(tag, integers);
    }
  }
}

// Infinity times zero is NaN.
template <class Tag>
HWY_INLINE auto infinity_to_nan(Tag tag, hn::Vec<Tag> value) {
  return hn::MulAdd(value, hn::Zero(tag), value);
}

template <class T>
HWY_INLINE void gather_row(const T* from, Index columns, const Scaling::Tables& scaling,
                           float* to) {
  if constexpr (!std::is_same_v<T, double>) {
    if (scaling.fits_floats) {
      const auto convert = [&](Index at, Index count) HWY_ATTR {
        Vec value = load_as(kFloats, from + at, count);
        if (scaling.shifts)
          value = value - load(scaling.offset_high + at) - load(scaling.offset_low + at);
        store(infinity_to_nan(kFloats, value * load(scaling.reciprocal_float + at)), to + at);
      };
      Index at = 0;
      for (; at + kLanes <= columns; at += kLanes) convert(at, kLanes);
      for (; at < padded(columns); at += kLanes) convert(at, columns - at);
      return;
    }
  }
  for (Index at = 0; at < padded(columns); at += kDoubleLanes) {
    const auto value =
        load_as(kDoubles, from + at, columns - at) - hn::Load(kDoubles, scaling.offset + at);
    const auto narrowed =
        hn::DemoteTo(kNarrowed, value * hn::Load(kDoubles, scaling.reciprocal + at));
    hn::Store(infinity_to_nan(kNarrowed, narrowed), kNarrowed, to + at);
  }
}

// Returns false for a row that became NaN.
template <class T>
HWY_INLINE bool scatter_row(const float* from, Index columns, const Scaling& scaling, T* to) {
  bool finite = true;
  if (std::is_same_v<T, float> && scaling.is_identity()) {
    for (Index at = 0; at < columns; at += kLanes) {
      const Vec value = load(from + at);
      finite &= hn::AllTrue(kFloats, hn::IsFinite(hn::IfThenElseZero(within(at, columns), value)));
      if constexpr (std::is_same_v<T, float>) store_part(value, kFloats, to + at, columns - at);
    }
  } else {
    const Scaling::Tables tables = scaling.tables();
    for (Index at = 0; at < columns; at += kDoubleLanes) {
      const auto scaled = hn::PromoteTo(kDoubles, hn::Load(kNarrowed, from + at));
      const auto value =
          hn::IfThenElseZero(hn::FirstN(kDoubles, std::min(columns - at, kDoubleLanes)),
                             hn::MulAdd(scaled, hn::Load(kDoubles, tables.scale + at),
                                        hn::Load(kDoubles, tables.offset + at)));
      finite &= hn::AllTrue(kDoubles, hn::IsFinite(value));
      if constexpr (std::is_same_v<T, float>) {
        store_part(hn::DemoteTo(kNarrowed, value), kNarrowed, to + at, columns - at);
      } else {
        store_part(value, kDoubles, to + at, columns - at);
      }
    }
  }
  if (!finite) std::fill_n(to, columns, std::numeric_limits<T>::quiet_NaN());
  return finite;
}

}  // namespace mlp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
