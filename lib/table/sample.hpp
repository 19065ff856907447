// The first rows of a text, from which its layout is worked out.
#pragma once

#include <string>
#include <vector>

#include "table/cell.hpp"
#include "table/record.hpp"

namespace mlp::table {

enum class Holds : char { gap, number, word };

struct SampleRow {
  Index line = 0;
  bool marked = false;             // begins with #
  Index extent = 0;                // fields up to the last one that is not empty
  std::vector<std::string> cells;  // trimmed
  std::vector<Holds> holds;

  [[nodiscard]] Index size() const { return std::ssize(cells); }
  [[nodiscard]] Index count(Holds what) const;
};

struct Sample {
  char delimiter = ',';
  Index fields = 0;  // in most rows
  std::vector<SampleRow> rows;
};

// Reads the rows after the first `skipped` lines, with the delimiter that suits them best unless
// one is given.
Sample take_sample(Lines& lines, Index skipped, std::optional<char> delimiter, const Gaps& gaps);

}  // namespace mlp::table
