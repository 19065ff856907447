// Delimited text is read in two steps. The first proposes a layout from the first rows, and does
// all the guessing. The second follows that layout, and refuses whatever does not fit it.
#pragma once

#include <set>

#include "table/source.hpp"
#include "table/text/header.hpp"

namespace mlp::table {

struct ColumnLayout {
  Use::Kind kind = Use::either;  // either if it has only gaps so far
  char decimal_mark = 0;         // 0 if a number such as 1,234 could be read both ways
  std::string doubtful_code;     // one of its recurring cells such as 2D3, if most are like that
  bool long_labels = false;      // a few whole numbers, too long for a double to tell apart
};

struct Layout {
  char delimiter = ',';
  Index fields = 0;  // in a row, with any empty ones at its end
  Header header;
  Names names;  // none, or a distinct one for each column
  std::vector<ColumnLayout> columns;
  std::set<std::string, std::less<>> first_words;  // of the first column, if it is text
  Dialect dialect;
  std::vector<ColumnProfile> profiles;
  Index profiled_rows = 0;
  Index last_misfit = 0;  // the last line of the sample that has another number of fields
};

Layout propose_layout(Lines& lines, const SourceOptions& options);

std::unique_ptr<Source> open_text(ByteStream bytes, const SourceOptions& options);

}  // namespace mlp::table
