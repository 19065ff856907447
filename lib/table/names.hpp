// Names of columns: matching them, and what they suggest.
#pragma once

#include <mlp/schema.h>

#include <string>
#include <string_view>
#include <vector>

#include "table/limits.hpp"

namespace mlp::table {

using Names = std::vector<std::string>;

// For each of `wanted`, its index among `names` exactly or else ignoring case, or -1.
std::vector<Index> match_names(const Names& wanted, const Names& names);
// The same for labels and categories, where 1 is also 1.0 and +1.
std::vector<Index> match_words(const Names& wanted, const Names& words);

// Gives every column a name of its own as pandas does: "Unnamed: 0" for none, "x.1" for a second x.
Names distinct_names(Names names);

bool is_unnamed(std::string_view name);
bool is_named_like_id(std::string_view name);
// Those of them that quantities have too: NO, obs, sample.
bool is_ambiguous_id_name(std::string_view name);
// Names that row numbers often have, but quantities too: X, V1, Case, patientid.
bool may_name_row_numbers(const Names& names, Index column);
// The columns that are named as targets often are.
std::vector<Index> named_like_targets(const Names& names);

// The first few, separated by commas.
std::string listed(const Names& names);
// All of them.
std::string joined(const Names& names, std::string_view separator);
// "1 row", "2 rows"
std::string counted(Index count, std::string_view noun);

// A schema's names; none where it has none.
Names column_names(const mlp_schema* schema);
Names category_names(const mlp_schema* schema, Index column);
Names target_names(const mlp_schema* schema);
Names class_names(const mlp_schema* schema);

// The strings as C wants them.
std::vector<const char*> c_strings(const Names& names);

}  // namespace mlp::table
