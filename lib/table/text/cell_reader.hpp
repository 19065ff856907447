#pragma once

#include <array>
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
  // `seems` is the kind that the first rows suggest, and `mark` the decimal mark or 0.
  CellReader(const std::string& path, const Gaps& gaps, Column column, Use use, Use::Kind seems,
             char mark);

  double read(std::string_view cell, Index line) {
    double value = 0;
    return plain_ && read_plain(cell, value) ? value : read_any(trimmed(cell), line);
  }

  // Rounds this column's latest values, which lie `stride` apart, to float32 if its Use allows that
  // and the error vanishes beside the column's spread.
  void round(double* values, Index count, Index stride);

  // After the last cell.
  Column finish() &&;

 private:
  // Nearly all cells are small whole numbers or short decimals. Up to 15 digits and a power of ten
  // are both exact as doubles, so their quotient is the correctly rounded value.
  bool read_plain(std::string_view cell, double& value) {
    static constexpr std::array<double, 16> kPowers{1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char* at = cell.begin();
    const char* const end = cell.end();
    std::int64_t digits = 0;
    const auto take_digits = [&] {
      const char* const first = at;
      for (; at != end && *at >= '0' && *at <= '9'; ++at) digits = digits * 10 + (*at - '0');
      return at - first;
    };
    while (at != end && *at == ' ') ++at;
    const char* const start = at;
    if (at == end) return false;
    if (end - at <= 15) {
      const bool negative = *at == '-';
      at += negative ? 1 : 0;
      const bool has_whole_part = take_digits() > 0;
      value = static_cast<double>(digits);
      if (at == end && !negative) return true;
      at += at != end && *at == mark_ && mark_ != 0 ? 1 : 0;
      const Index decimals = take_digits();
      has_decimals_ = true;
      value = static_cast<double>(negative ? -digits : digits) / kPowers[decimals];
      if (at == end && has_whole_part) return true;
    }
    const auto [stop, error] = std::from_chars(start, end, value);
    has_decimals_ = true;
    return mark_ == '.' && stop == end && error == std::errc() && std::isfinite(value);
  }
  double read_any(std::string_view cell, Index line);
  double read_number(std::string_view cell, Index line);
  double read_word(std::string_view cell, Index line);
  void set_kind(Use::Kind kind);
  [[nodiscard]] std::string place(Index line) const;
  [[noreturn]] void refuse_word(std::string_view cell, Index line) const;

  struct Details {
    const std::string& path;
    const Gaps& gaps;
    Column column;
    Use use;
    Use::Kind seems;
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
