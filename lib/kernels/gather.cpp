#include "kernels/gather.hpp"

#include "formulas/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gather.cpp"
#include <hwy/foreach_target.h>

#include "kernels/gather-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::HWY_NAMESPACE {
namespace {

template <class T>
HWY_FLATTEN void gather_rows(ArrayView from, Selection rows, Scaling::Tables scaling, Matrix to) {
  const auto gather_all = [&](Index columns) HWY_ATTR {
    for (Index index = 0; index < rows.size(); ++index) {
      gather_row(from.row<T>(rows[index]), columns, scaling, to.row(index));
    }
  };
  // Told that a row is one short vector, the compiler drops the loops, which cost more than it
  // does.
  if (from.columns >= 1 && from.columns <= 4)
    return gather_all(std::clamp<Index>(from.columns, 1, 4));
  gather_all(from.columns);
}

template <class T>
Index scatter_rows(ConstMatrix from, Index rows, const Scaling& scaling, MutableArray to) {
  Index failed = 0;
  for (Index row = 0; row < rows; ++row) {
    failed += scatter_row(from.row(row), to.columns, scaling, to.row<T>(row)) ? 0 : 1;
  }
  return failed;
}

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

}  // namespace

void gather(const ArrayView& from, const Selection& rows, const Scaling& scaling, Matrix to) {
  with_type(from.type, [&]<class T>(T) { gather_rows<T>(from, rows, scaling.tables(), to); });
}

Index scatter(ConstMatrix from, Index rows, const Scaling& scaling, const MutableArray& to) {
  return to.type == MLP_FLOAT32 ? scatter_rows<float>(from, rows, scaling, to)
                                : scatter_rows<double>(from, rows, scaling, to);
}

void add_moments(const ArrayView& from, const Selection& rows, kernels::Moments& moments) {
  with_type(from.type, [&]<class T>(T) { add_moments_of<T>(from, rows, moments); });
}

}  // namespace mlp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mlp {

HWY_EXPORT(gather);
HWY_EXPORT(scatter);
HWY_EXPORT(add_moments);

void kernels::gather(const ArrayView& from, const Selection& rows, const Scaling& scaling,
                     Matrix to) {
  HWY_DYNAMIC_DISPATCH(gather)(from, rows, scaling, to);
}
Index kernels::scatter(ConstMatrix from, Index rows, const Scaling& scaling,
                       const MutableArray& to) {
  return HWY_DYNAMIC_DISPATCH(scatter)(from, rows, scaling, to);
}
void kernels::add_moments(const ArrayView& from, const Selection& rows, Moments& moments) {
  HWY_DYNAMIC_DISPATCH(add_moments)(from, rows, moments);
}

}  // namespace mlp
#endif
