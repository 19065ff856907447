#pragma once

#include <charconv>
#include <cmath>
#include <limits>
#include <span>
#include <string>
#include <string_view>

#include "table/source.hpp"

namespace mlp::table {

// Turns the cells of one column of a text into numbers or the indices of words. It never changes a
// column's kind: a cell that does not fit is an error.
class CellReader {
 public:
  struct File {
    std::string path;
    Gaps gaps;
    Index first_line = 0;  // of the rows
    bool has_header = false;
  };

  // `seems` is the kind that the first rows suggest, and `mark` the decimal mark or 0.
  CellReader(const File& file, Column column, Use use, Use::Kind seems, char mark);

  double read(std::string_view cell, Index line) {
    // Nearly all cells are small whole numbers or plain decimals.
    if (plain_ && !cell.empty()) {
      std::uint32_t whole = 0;
      std::size_t digits = 0;
      if (cell.size() < 10) {
        for (; digits < cell.size() && static_cast<unsigned char>(cell[digits] - '0') < 10;
             ++digits) {
          whole = whole * 10 + (cell[digits] - '0');
        }
      }
      if (digits == cell.size()) return whole;
      double value = 0;
      const auto [end, error] = std::from_chars(cell.begin(), cell.end(), value);
      if (mark_ == '.' && end == cell.end() && error == std::errc() && std::isfinite(value)) {
        has_decimals_ = true;
        return value;
      }
    }
    return read_any(trimmed(cell), line);
  }

  // Rounds this column's latest values, which lie `stride` apart, to float32 if its Use allows that
  // and the error vanishes beside the column's spread.
  void round(double* values, Index count, Index stride);

  // After the last cell.
  Column finish() &&;

 private:
  double read_any(std::string_view cell, Index line);
  double read_number(std::string_view cell, Index line);
  double read_word(std::string_view cell, Index line);
  void set_kind(Use::Kind kind);
  [[nodiscard]] std::string place(Index line) const;
  [[noreturn]] void refuse_word(std::string_view cell, Index line) const;

  struct Details {
    const File& file;
    Column column;
    Use use;
    Use::Kind kind = Use::either;
    Dictionary dictionary = {};
    std::vector<Index> first_lines = {};  // of each word
    std::vector<Index> counts = {};
    double lowest = std::numeric_limits<double>::infinity();
    double highest = -lowest;
  };
  bool plain_ = false;  // numbers, none of which is a gap or needs its spelling kept
  bool has_decimals_ = false;
  char mark_;
  std::unique_ptr<Details> details_;  // apart, so that a wide row's readers stay in the cache
};

}  // namespace mlp::table
