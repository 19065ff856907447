// The last step of loading: from columns to an mlp_dataset.
#pragma once

#include <map>
#include <optional>

#include "table/load.hpp"
#include "table/source.hpp"

namespace mlp::table {

// What a model remembers about its training file, as notes in its schema.
namespace notes {
constexpr const char* kMissing = "missing_values";
constexpr const char* kNotMissing = "not_missing_values";
constexpr const char* kDelimiter = "delimiter";
constexpr const char* kDecimalMark = "decimal_mark";
constexpr const char* kTask = "task";
constexpr const char* kFileColumns = "file_columns";  // how many; the next three count from 1
constexpr const char* kFeatureColumns = "feature_columns";
constexpr const char* kTargetColumns = "target_columns";
constexpr const char* kWeightColumn = "weight_column";
constexpr const char* kWeightName = "weight_name";
// pattern_of() that column, which tells it from an index that a later file has in its place.
constexpr const char* kFirstFeature = "first_feature";
// "counts_up", "whole_numbers" or nothing.
std::string pattern_of(const Glimpse& glimpse);
// The word for an output of a multi-label model that is on or off, where that is not 1 or 0.
std::string label_word(Index output, bool on);

// Empty if there is no such note.
std::string get(const mlp_schema* schema, const std::string& key);
}  // namespace notes

// What the rows are to predict: labels, values or neither.
struct Answers {
  std::vector<std::int32_t> labels;
  Index classes = 0;
  Names class_names;
  Columns values;
  Names names;  // of the columns; none unless all have one
};

struct Parts {
  Columns features;
  Columns targets;
  Columns weight;  // one or none
  Answers answers;
  std::map<std::string, std::string> notes;
};

// The columns at `positions`.
Columns pick(const Columns& columns, const std::vector<Index>& positions);
Names names_of(const Columns& columns);

// Leaves out the rows that lack a target. Returns how many those were.
Index drop_rows_without_target(Parts& parts, const std::string& path);

// For columns of 0 and 1 with one 1 in each row: where that is.
std::optional<std::vector<std::int32_t>> one_hot_labels(const Columns& columns);

// `gaps` is the number of gaps in each feature.
void assemble(Parts parts, const std::vector<Index>& gaps, const Request& request, Data& data);

// Opens the request's data if it is a dataset that libmlp wrote.
std::optional<Data> open_dataset(const Request& request);

}  // namespace mlp::table
