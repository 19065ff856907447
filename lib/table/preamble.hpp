// Names of columns in the titles and comments above a table's rows.
#pragma once

#include "table/header.hpp"
#include "table/names.hpp"

namespace mlp::table {

// Whether `names` has most of `expected`, or all if those are numbers, which any row may hold.
bool has_expected_names(const Names& names, const Names& expected);

// The header among the sample's first `rows` rows, for a table of `width` columns; without cells if
// there is none. Throws if a line is surely meant as one but does not fit.
Header header_in_preamble(const Sample& sample, Index rows, Index width, const Names& expected,
                          bool is_promised, const std::string& path);

}  // namespace mlp::table
