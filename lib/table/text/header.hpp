// The names of a table's columns, and where its rows begin.
#pragma once

#include "table/text/sample.hpp"

namespace mlp::table {

struct Header {
  Names cells;              // as written; none if the columns have no names
  Index line = 0;           // of those
  Index fields = 0;         // on that line, with any empty ones at its end; 0 if it is no row
  Index last_line = 0;      // above the rows
  char comment_mark = '#';  // among the rows
};

// Throws where the first row could be either names or data.
Header find_header(const Sample& sample, Lines& lines, const SourceOptions& options);

// The names in a comment among the lines `above` the rows, which begin at `first_line`, or on any
// of them with the `expected` ones. Only in the second case may they be more or fewer than `width`.
Header header_in_comment(const Names& above, Index first_line, Index width, const Names& expected);

// Whether `names` has most of `expected`, or all if those are numbers, which any row may hold.
bool has_expected_names(const Names& names, const Names& expected);
// Whether the text only draws a line.
bool is_rule(std::string_view text);

}  // namespace mlp::table
