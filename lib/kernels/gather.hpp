// Between the caller's arrays, which are never touched outside their rows, and padded tiles.
#pragma once

#include "core/real.hpp"
#include "data/array.hpp"
#include "data/scaling.hpp"
#include "data/selection.hpp"

namespace mlp::kernels::inline MLP_REAL {

// Transforms and scales the selected rows into `to`. Infinities become NaN, which then reaches the
// outputs.
void gather(const ArrayView& from, const Selection& rows, const Scaling& scaling, Matrix to);

// Undoes the scaling of `rows` rows into `to`, of float32 or float64. A row with any value that is
// not finite in that type becomes all NaN; the result is the count of those.
Index scatter(ConstMatrix from, Index rows, const Scaling& scaling, const MutableArray& to);

}  // namespace mlp::kernels::inline MLP_REAL
