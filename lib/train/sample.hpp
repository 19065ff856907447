// Some rows of a dataset in memory, in the layout of the network's inputs and outputs. Every
// process of a group has the same ones.
#pragma once

#include "train/subset.hpp"

namespace mlp::train {

class Sample {
 public:
  // Draws about `most` of the subset's rows, and appends them. It returns their range.
  Range add(const Subset& subset, Index most, std::int64_t seed, const Group& group);

  [[nodiscard]] Index count() const { return std::ssize(weights_); }
  // Without the weights.
  [[nodiscard]] Rows rows() const;
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }

 private:
  Rows shape_;
  std::vector<double> values_;  // each row's inputs, targets and derivatives
  std::vector<double> weights_;
  std::vector<std::int32_t> labels_;
};

// The rows of `subset` that a sample of so many values holds, within any memory budget.
Index rows_that_fit(const Subset& subset, Index values, const Group& group);

}  // namespace mlp::train
