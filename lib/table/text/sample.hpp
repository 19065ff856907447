// The first rows of a text, from which its layout is worked out.
#pragma once

#include "table/source.hpp"
#include "table/text/record.hpp"

namespace mlp::table {

enum class Holds : char { gap, number, word };

struct SampleRow {
  Index line = 0;
  Index last_line = 0;
  bool marked = false;  // begins like #7 or #red, so that it may be a comment
  Index extent = 0;     // fields up to the last one that is not empty
  Names cells;          // trimmed
  std::vector<Holds> holds;

  [[nodiscard]] Index size() const { return std::ssize(cells); }
  [[nodiscard]] Index count(Holds what) const;
  // NaN where there is none.
  [[nodiscard]] double number(Index field) const;
};
using SampleRows = std::vector<const SampleRow*>;

struct Sample {
  char delimiter = ',';
  Index fields = 0;             // in most rows
  std::vector<SampleRow> rows;  // without plain comments

  // Those from `first` on that have `fields` fields. Marked ones count only if nothing else is
  // there.
  [[nodiscard]] SampleRows full_rows(Index first = 0) const;
};

// Reads the rows after the first `skipped` lines, with the delimiter that suits them best unless
// one is given.
Sample take_sample(Lines& lines, Index skipped, char comment_mark, const SourceOptions& options);

}  // namespace mlp::table
