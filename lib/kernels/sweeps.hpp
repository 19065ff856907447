// The elementwise work between products. Matrices are aligned, with padded rows.
#pragma once

#include <cstdint>

#include "core/buffer.hpp"
#include "formulas/kinds.hpp"

namespace mlp::kernels {

struct Extent {
  Index rows;
  Index columns;
};

// values = activation(values + bias). `bias` and `slopes`, which gets the derivatives, may be null.
void activate(Activation activation, Extent extent, Matrix values, const float* bias,
              Matrix slopes);

// In place, on each row.
void softmax(Extent extent, Matrix values);

// Turns a derivative by softmax's `probabilities` into one by its logits, in place.
void softmax_backward(Extent extent, ConstMatrix probabilities, Matrix derivatives);

// Which units drop out depends only on the key and on their place in the batch.
struct Dropout {
  float rate;
  std::uint64_t key;
  Index first_row;
  Index first_column;
};
void drop_out(const Dropout& dropout, Extent extent, Matrix values, Matrix slopes);

// deltas = upstream * slopes, possibly in place of either. Its column sums are added to
// `bias_gradient`, unless that is null.
void chain(Extent extent, ConstMatrix upstream, ConstMatrix slopes, Matrix deltas,
           float* bias_gradient);

void copy(Extent extent, ConstMatrix from, Matrix to);

// to = first + factor * second, possibly in place of either.
void add_scaled(Extent extent, ConstMatrix first, float factor, ConstMatrix second, Matrix to);

// Of two padded vectors.
double dot(const float* first, const float* second, Index size);

}  // namespace mlp::kernels
