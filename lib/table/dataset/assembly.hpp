// The last step of loading: from columns to an mlp_dataset.
#pragma once

#include <optional>

#include "table/dataset/stored_layout.hpp"
#include "table/load.hpp"

namespace mlp::table {

// What the rows are to predict: labels, values or neither.
struct Answers {
  Column labels;  // the index of each row's class
  Index classes = 0;
  Names class_names;
  Columns values;
  Names names;  // of the columns; none unless all have one
};

struct Parts {
  Columns features;
  Columns targets;
  Columns weight;  // one or none
  Columns derivatives;
  Answers answers;
  Notes notes;
};

// Leaves out the rows that lack a target. Returns how many those were.
Index drop_rows_without_target(Parts& parts, const std::string& path);

// For columns of 0 and 1 with one 1 in each row: where that is.
std::optional<Column> one_hot_labels(const Columns& columns);

// `gaps` is the number of gaps in each feature.
void assemble(Parts parts, const std::vector<Index>& gaps, const Request& request, Data& data);

// Opens the request's data if it is a dataset that libmlp wrote.
std::optional<Data> open_dataset(const Request& request);

}  // namespace mlp::table
