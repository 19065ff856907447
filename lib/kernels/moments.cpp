#include "kernels/moments.hpp"

#include "formulas/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/moments.cpp"
#include <hwy/foreach_target.h>

#include "kernels/gather-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::inline MLP_REAL::HWY_NAMESPACE {

template <class T>
void add_moments_of(ArrayView from, Selection all_rows, kernels::Moments& moments) {
  constexpr Index kRowsAtOnce = 16;  // whose sums stay in registers
  for (Index first = 0; first < all_rows.size(); first += kRowsAtOnce) {
    const Selection rows = all_rows.chunk(first, kRowsAtOnce);
    for (Index at = 0; at < from.columns; at += kDoubleLanes) {
      const auto shift = hn::Load(kDoubles, &moments.shift[at]);
      auto sum = hn::Load(kDoubles, &moments.sum[at]);
      auto squares = hn::Load(kDoubles, &moments.squares[at]);
      auto minimum = hn::Load(kDoubles, &moments.minimum[at]);
      auto maximum = hn::Load(kDoubles, &moments.maximum[at]);
      for (Index index = 0; index < rows.size(); ++index) {
        const auto value = load_as(kDoubles, from.row<T>(rows[index]) + at, from.columns - at);
        sum += value - shift;
        squares = hn::MulAdd(value - shift, value - shift, squares);
        minimum = hn::Min(minimum, value);
        maximum = hn::Max(maximum, value);
      }
      hn::Store(sum, kDoubles, &moments.sum[at]);
      hn::Store(squares, kDoubles, &moments.squares[at]);
      hn::Store(minimum, kDoubles, &moments.minimum[at]);
      hn::Store(maximum, kDoubles, &moments.maximum[at]);
    }
  }
}

void add_moments(const ArrayView& from, const Selection& rows, kernels::Moments& moments) {
  with_type(from.type, [&]<class T>(T) { add_moments_of<T>(from, rows, moments); });
}

}  // namespace mlp::inline MLP_REAL::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mlp {

HWY_EXPORT(add_moments);

void kernels::add_moments(const ArrayView& from, const Selection& rows, Moments& moments) {
  HWY_DYNAMIC_DISPATCH(add_moments)(from, rows, moments);
}

}  // namespace mlp
#endif
