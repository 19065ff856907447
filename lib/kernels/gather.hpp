// Between the caller's arrays, which are never touched outside their rows, and padded tiles.
#pragma once

#include "data/array.hpp"
#include "data/scaling.hpp"
#include "data/selection.hpp"

namespace mlp::kernels {

// Scales the selected rows into `to`. Infinities become NaN, which then reaches the outputs.
void gather(const ArrayView& from, const Selection& rows, const Scaling& scaling, Matrix to);

// Undoes the scaling of `rows` rows into `to`, of float32 or float64. A row with any value that is
// not finite becomes all NaN; the result is the count of those.
Index scatter(ConstMatrix from, Index rows, const Scaling& scaling, const MutableArray& to);

// Running sums for each column, in padded buffers. The shift keeps the squares from cancelling.
struct Moments {
  Buffer<double> shift;
  Buffer<double> sum;      // of value - shift
  Buffer<double> squares;  // of the same
  Buffer<double> minimum;
  Buffer<double> maximum;
};
void add_moments(const ArrayView& from, const Selection& rows, Moments& moments);

}  // namespace mlp::kernels
