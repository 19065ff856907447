#include "kernels/gather.hpp"

#include "formulas/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gather.cpp"
#include <hwy/foreach_target.h>

#include "kernels/gather-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::inline MLP_REAL::HWY_NAMESPACE {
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

// asinh(u) = log(|u| + sqrt(u^2 + 1)), so one logarithm serves both transforms.
HWY_INLINE hn::Vec<Doubles> transformed(hn::Vec<Doubles> x, const Scaling::TransformTables& tables,
                                        Index at) {
  const auto each = [](double value) HWY_ATTR { return hn::Set(kDoubles, value); };
  const auto kind = hn::Load(kDoubles, tables.kinds + at);
  const auto is_log = kind == each(MLP_TRANSFORM_LOG);
  const auto is_asinh = kind == each(MLP_TRANSFORM_ASINH);
  if (hn::AllFalse(kDoubles, hn::Or(is_log, is_asinh))) return x;
  const auto u = (x - hn::Load(kDoubles, tables.centres + at)) *
                 hn::Load(kDoubles, tables.reciprocal_widths + at);
  const auto size = hn::Abs(u);
  const auto root = hn::IfThenElse(size > each(1e150), size, hn::Sqrt(hn::MulAdd(u, u, each(1))));
  const auto argument = hn::IfThenElse(is_log, u, size + root);
  const auto logarithm =
      hn::IfThenElse(hn::And(argument > each(0), hn::IsFinite(argument)),
                     hn::Log(kDoubles, argument), each(std::numeric_limits<double>::quiet_NaN()));
  // Near 0 the sum under the logarithm has lost digits that two terms of the series keep.
  const auto asinh = hn::IfThenElse(size < each(2e-4), hn::NegMulAdd(u * u, u / each(6), u),
                                    hn::CopySign(logarithm, u));
  return hn::IfThenElse(is_log, logarithm, hn::IfThenElse(is_asinh, asinh, x));
}

template <class T>
HWY_FLATTEN void gather_transformed(ArrayView from, Selection rows, const Scaling& scaling,
                                    Matrix to) {
  const Scaling::Tables tables = scaling.tables();
  const Scaling::TransformTables transforms = scaling.transform_tables();
  for (Index index = 0; index < rows.size(); ++index) {
    for (Index at = 0; at < padded(from.columns); at += kDoubleLanes) {
      const auto given = load_as(kDoubles, from.row<T>(rows[index]) + at, from.columns - at);
      store_scaled(transformed(given, transforms, at), tables, at, to.row(index));
    }
    scaling.gather_powers(from, rows[index], to.row(index));
  }
}

template <class T>
Index scatter_rows(ConstMatrix from, Index rows, const Scaling& scaling, MutableArray to) {
  Index failed = 0;
  for (Index row = 0; row < rows; ++row) {
    failed += scatter_row(from.row(row), to.columns, scaling, to.row<T>(row)) ? 0 : 1;
  }
  return failed;
}

}  // namespace

void gather(const ArrayView& from, const Selection& rows, const Scaling& scaling, Matrix to) {
  with_type(from.type, [&]<class T>(T) {
    if (scaling.has_transforms()) return gather_transformed<T>(from, rows, scaling, to);
    gather_rows<T>(from, rows, scaling.tables(), to);
  });
}

Index scatter(ConstMatrix from, Index rows, const Scaling& scaling, const MutableArray& to) {
  return to.type == MLP_FLOAT32 ? scatter_rows<float>(from, rows, scaling, to)
                                : scatter_rows<double>(from, rows, scaling, to);
}

}  // namespace mlp::inline MLP_REAL::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mlp {

HWY_EXPORT(gather);
HWY_EXPORT(scatter);

void kernels::gather(const ArrayView& from, const Selection& rows, const Scaling& scaling,
                     Matrix to) {
  HWY_DYNAMIC_DISPATCH(gather)(from, rows, scaling, to);
}
Index kernels::scatter(ConstMatrix from, Index rows, const Scaling& scaling,
                       const MutableArray& to) {
  return HWY_DYNAMIC_DISPATCH(scatter)(from, rows, scaling, to);
}

}  // namespace mlp
#endif
