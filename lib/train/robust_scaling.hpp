// The scaling "robust": standard scaling, but for the columns that it would fail. docs/training.md
// has the rules, with an example of each.
#pragma once

#include "model/state.hpp"
#include "train/subset.hpp"

namespace mlp::train {

struct Treatment {
  Transform transform = {};
  bool is_constant = false;  // but for rounding
  // Of a column that nearly always has one value: the scale of its other values. Otherwise 0.
  double rare_scale = 0;

  bool operator==(const Treatment&) const = default;
};

// For each input or each target. `all` are the rows' statistics without transforms.
std::vector<Treatment> robust_treatments(const Subset& rows, mlp_side side, const Statistics& all,
                                         const Group& group);

}  // namespace mlp::train
