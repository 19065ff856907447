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
  with_type(from.type, [&]<class T>(T) { gather_rows<T>(from, rows, scaling.tables(), to); });
  for (Index index = 0; index < rows.size() && scaling.has_transforms(); ++index)
    scaling.gather_transformed(from, rows[index], to.row(index));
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
