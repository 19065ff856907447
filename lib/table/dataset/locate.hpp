// Where a model's columns are in a file.
#pragma once

#include "table/dataset/stored_layout.hpp"
#include "table/load.hpp"

namespace mlp::table {

struct Places {
  Positions features;  // in the model's order
  Positions targets;
  Positions weight;
  bool by_position = false;  // of the features, with neither names nor --features to go by
};

// The names of the columns that held its targets, if they had any.
Names target_column_names(const mlp_model* model, const StoredLayout& stored);

// By name where both sides have names. Otherwise by the stored layout, or in order.
Places locate(const mlp_model* model, const StoredLayout& stored, const Source& source,
              const Request& request, Purpose purpose);

// The stored columns of derivatives that the file has.
std::vector<DerivativeColumn> locate_derivatives(const StoredLayout& stored, const Source& source,
                                                 const Places& places);

}  // namespace mlp::table
