// Where a model's columns are in a file.
#pragma once

#include "table/assembly.hpp"

namespace mlp::table {

struct Places {
  std::vector<Index> features;  // in the model's order
  std::vector<Index> targets;
  std::vector<Index> weight;
  bool by_position = false;  // of the features, with neither names nor --features to go by
};

// The number of feature columns that `model` takes, before one-hot encoding.
Index column_count(const mlp_model* model);
// The names of the columns that held its targets, if they had any.
Names target_column_names(const mlp_model* model);

// By name where both sides have names. Otherwise by the layout of the training file, or in order.
Places locate(const mlp_model* model, const Source& source, const Request& request,
              Purpose purpose);

}  // namespace mlp::table
