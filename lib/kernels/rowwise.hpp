// The rules of the two operations that mix the columns of a row: softmax and normalisation.
// Matrices are aligned, with padded rows, and all results but softmax's own have zeros in the
// padding.
#pragma once

#include "kernels/sweeps.hpp"

namespace mlp::kernels::inline MLP_REAL {

// In place.
void softmax(Extent extent, Matrix values);
// to = softmax's Jacobian times `vectors`, possibly in place. The Jacobian is symmetric, so this
// serves tangents and adjoints alike.
void softmax_product(Extent extent, ConstMatrix probabilities, ConstMatrix vectors, Matrix to);
// to += the derivative by the logits of: adjoints . (Jacobian * tangents)
void softmax_second_order(Extent extent, ConstMatrix probabilities, ConstMatrix adjoints,
                          ConstMatrix tangents, Matrix to);

// What a layer norm keeps of its forward pass: (x - mean) * factor, and each row's factor.
struct Normalised {
  Matrix values;
  Real* factors = nullptr;
};

// The same three for normalisation, whose Jacobian is symmetric too.
void normalise(Extent extent, ConstMatrix from, Real epsilon, const Normalised& to);
void normalise_product(Extent extent, const Normalised& kept, ConstMatrix vectors, Matrix to);
void normalise_second_order(Extent extent, const Normalised& kept, ConstMatrix adjoints,
                            ConstMatrix tangents, Matrix to);

}  // namespace mlp::kernels::inline MLP_REAL
