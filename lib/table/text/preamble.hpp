// The lines above a table's rows, where they are no row of names: declarations and comments.
#pragma once

#include "table/names.hpp"
#include "table/text/lines.hpp"

namespace mlp::table {

// Some lines of a text, trimmed.
struct Excerpt {
  std::string path;
  Index first_line = 1;
  Names lines;

  // Those of the lines from `first` to `last` that `text` has.
  Excerpt(Lines& text, Index first, Index last);
};

struct Header {
  Names cells;              // as written; none if the columns have no names
  Index line = 0;           // of those
  Index fields = 0;         // on that line, with any empty ones at its end; 0 if it is no row
  Index last_line = 0;      // above the rows
  char comment_mark = '#';  // among the rows
};

// What the top of an ARFF, Tecplot, PLUMED or Grace file declares; nothing for any other.
std::optional<Header> declared_header(const Excerpt& top);

// Whether `names` has most of `expected`, or all if those are numbers, which any row may hold.
bool has_expected_names(const Names& names, const Names& expected);
// Whether the words are a sentence or a setting rather than names.
bool is_prose(const Names& words);
// Whether the text only draws a line.
bool is_rule(std::string_view text);

// The names in a comment among the lines `above` the rows, or on any of them with the `expected`
// ones. There may be more or fewer than `width` only in the second case.
Header header_in_comment(const Excerpt& above, Index width, const Names& expected);

}  // namespace mlp::table
