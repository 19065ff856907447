#pragma once

#include "core/buffer.hpp"
#include "data/array.hpp"
#include "data/selection.hpp"

namespace mlp::kernels {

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
