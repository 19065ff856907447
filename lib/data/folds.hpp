// Dividing a dataset for cross-validation.
#pragma once

#include "data/source.hpp"

namespace mlp {

struct Fold {
  Dataset training;
  Dataset held_out;
};

// Both parts own their rows, and keep them in their order.
Fold copy_fold(const Dataset& dataset, Index fold, Index folds, std::int64_t seed);

}  // namespace mlp
