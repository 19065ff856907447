// Whether rows are fit to learn from. Errors name the row and the column, counting from 0.
#pragma once

#include "data/binding.hpp"
#include "model/model.hpp"

namespace mlp {

inline Shape shape_of(const Model& model) {
  return {model.schema, model.columns(), model.topology.outputs(), model.classes()};
}

// Rows of a dataset that is bound to a model.
struct BoundRows {
  const Model& model;
  const Schema& schema;  // the dataset's
  const Binding& binding;
  Rows rows;
  Index first_row = 0;  // of `rows` in the dataset
};

// Labels, targets and weights.
void check_answers(const BoundRows& bound);

// Features, one value at a time: call it once something faster has found a NaN.
void check_features(const BoundRows& bound);

}  // namespace mlp
