#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "table/text/lines.hpp"

namespace mlp::table {

// One row of delimited text at a time, as fields without their quotes. The delimiter ' ' stands for
// runs of spaces and tabs.
class Record {
 public:
  Record(Lines& lines, char delimiter, char comment_mark, Index fields_in_a_row = 0)
      : lines_(lines),
        delimiter_(delimiter),
        comment_mark_(comment_mark),
        fields_in_a_row_(fields_in_a_row) {}

  // Moves to the next row that has a field with something in it; false at the end of the text,
  // or after `last_line`.
  bool next(Index last_line = INT64_MAX);

  [[nodiscard]] Index size() const { return size_; }
  // With any padding.
  [[nodiscard]] std::string_view operator[](Index field) const {
    const std::string_view text(text_ + starts_[field], starts_[field + 1] - starts_[field] - 1);
    return strips_quotes_ && text.starts_with('"') ? text.substr(1, text.size() - 2) : text;
  }
  // The number of fields up to the last one with something in it.
  [[nodiscard]] Index extent() const;
  // The line on which the row begins.
  [[nodiscard]] Index line() const { return line_; }
  // The full rows of nothing but separators or quotes just above this one. Blank lines count only
  // in a table of one column.
  [[nodiscard]] Index empty_rows_above() const { return empty_rows_above_; }
  // Whether the line begins with the comment mark, and not with an error of a spreadsheet.
  [[nodiscard]] bool marked() const { return marked_; }
  // Whether the mark stands apart from what follows, as it does in no value.
  [[nodiscard]] bool is_plain_comment() const;

 private:
  void split(std::string_view line);
  void split_at_blanks(std::string_view line);
  bool split_quoted(std::string_view line);
  [[nodiscard]] bool has_only_simple_quotes(std::string_view line) const;
  [[nodiscard]] bool has_quoted_field() const;
  void clear();
  void add(std::string_view field);
  void check_size() const;

  Lines& lines_;
  char delimiter_;
  char comment_mark_;
  Index fields_in_a_row_;
  const char* text_ = nullptr;  // the fields, each followed by one spare byte
  std::string copy_;            // holds that text where the line itself cannot
  std::vector<std::uint32_t> starts_{0};
  Index size_ = 0;
  Index line_ = 0;
  Index empty_rows_above_ = 0;
  bool marked_ = false;
  bool strips_quotes_ = false;
};

}  // namespace mlp::table
