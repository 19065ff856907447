// Whether rows are fit to learn from. Errors name the row and the column, counting from 0.
#pragma once

#include "network/batch_source.hpp"

namespace mlp {

// Rows with what a message needs to name a place in them.
struct BoundRows : BatchSource {
  const Schema& schema;  // the dataset's
  Index first_row = 0;   // of `rows` in the dataset
};

// Labels, targets, weights and derivatives.
void check_answers(const BoundRows& bound, Loss loss);

// These go one value at a time: call them once something faster has found a NaN.
void check_features(const BoundRows& bound);
void check_domain(const BoundRows& bound, const Selection& rows, mlp_side side,
                  std::span<const Transform> transforms);

// Throws if `rows` have an infinite derivative, or a known one by a categorical column.
void check_derivatives(const Rows& rows, const Schema& schema, Index first_row);

}  // namespace mlp
