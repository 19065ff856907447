// What a model remembers about its training file, as notes in its schema.
#pragma once

#include <mlp/model.h>

#include <map>

#include "table/source.hpp"

namespace mlp::table {

using Notes = std::map<std::string, std::string>;

// A column that holds d output / d input.
struct DerivativeColumn {
  Index position = 0;
  Index output = 0;
  Index input = 0;
  std::string name;
};

struct StoredLayout {
  Dialect dialect;
  std::string missing;
  std::string not_missing;
  Index width = 0;  // 0 if the columns had no fixed places, or those are not known
  Positions features;
  Positions targets;
  Positions weight;
  std::string weight_name;
  // pattern_of() the first feature, which tells it from an index that a later file has in its
  // place.
  std::string first_feature;
  std::vector<DerivativeColumn> derivatives;
  // Of variables.
  std::string kept_dimensions;
  std::string dimensions;
  Names feature_units;
  Names target_units;

  StoredLayout() = default;
  explicit StoredLayout(const mlp_model* model);
  void store(Notes& notes) const;
};

// "counts_up", "whole_numbers" or nothing.
std::string pattern_of(const ColumnProfile& profile);

// The number of feature columns that `model` takes, before one-hot encoding.
Index column_count(const mlp_model* model);

// The keys of further notes: the task, and the word for an output of a multi-label model that is on
// or off, where that is not 1 or 0.
constexpr const char* kTaskNote = "task";
std::string label_note(Index output, bool on);
// Empty if there is no such note.
std::string note_of(const mlp_schema* schema, const std::string& key);

}  // namespace mlp::table
