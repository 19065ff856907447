// The elementwise work between products. Matrices are aligned, with padded rows.
#pragma once

#include <cstdint>

#include "core/real.hpp"
#include "formulas/kinds.hpp"

namespace mlp::kernels::inline MLP_REAL {

struct Extent {
  Index rows;
  Index columns;
};

// Where an activation's values and its first two derivatives go. The later ones may be absent.
struct Curves {
  Matrix values;
  Matrix slopes = {};
  Matrix curvatures = {};
};

// to = activation(sums + bias), possibly in place. `bias` may be null.
void activate(const Activation& activation, Extent extent, ConstMatrix sums, const Real* bias,
              const Curves& to);

// Which units drop out depends only on the key and on their place in the batch.
struct Dropout {
  double rate;
  std::uint64_t key;
  Index first_row;
  Index first_column;
};
void drop_out(const Dropout& dropout, Extent extent, Matrix values, Matrix slopes);

// deltas = upstream * slopes, possibly in place of either. Its column sums are added to
// `bias_gradient`, unless that is null.
void chain(Extent extent, ConstMatrix upstream, ConstMatrix slopes, Matrix deltas,
           Real* bias_gradient);

void copy(Extent extent, ConstMatrix from, Matrix to);

// The next three may work in place, and the term that they add may be absent.
// to = first + factor * second
void add_scaled(Extent extent, ConstMatrix first, Real factor, ConstMatrix second, Matrix to);
// to = first * second + addend
void multiply_add(Extent extent, ConstMatrix first, ConstMatrix second, ConstMatrix addend,
                  Matrix to);
// to = first * second * third + addend
void multiply_three(Extent extent, ConstMatrix first, ConstMatrix second, ConstMatrix third,
                    ConstMatrix addend, Matrix to);

// Of two padded vectors.
double dot(const Real* first, const Real* second, Index size);

}  // namespace mlp::kernels::inline MLP_REAL
