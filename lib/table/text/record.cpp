#include "table/text/record.hpp"

#include <csv.h>

#include <algorithm>
#include <memory>

#include "table/cell.hpp"
#include "table/fail.hpp"

namespace mlp::table {
namespace {

bool is_blank(char byte) { return byte == ' ' || byte == '\t'; }

bool is_marked(std::string_view field, char mark) {
  if (!field.starts_with(mark)) return false;
  const std::initializer_list<std::string_view> spreadsheet_errors{
      "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
  return std::none_of(spreadsheet_errors.begin(), spreadsheet_errors.end(),
                      [&](std::string_view error) { return field.starts_with(error); });
}

}  // namespace

bool Record::next(Index last_line) {
  empty_rows_above_ = 0;
  while (lines_.number() < last_line) {
    const std::optional<std::string_view> line = lines_.next();
    if (!line) break;
    line_ = lines_.number();

    // libcsv knows the rules of quoting. Most rows have no quotes, or only a pair around a plain
    // field, and splitting those here is several times faster.
    strips_quotes_ = false;
    split(*line);
    marked_ = size_ > 0 && is_marked(trimmed((*this)[0]), comment_mark_);
    const bool has_quotes = line->find('"') != std::string_view::npos;
    strips_quotes_ = has_quotes && has_only_simple_quotes(*line);
    if (has_quotes && !strips_quotes_ && has_quoted_field() && !split_quoted(*line)) {
      if (!marked_) {
        fail(MLP_ERROR_FORMAT,
             "{}, line {}: a quoted field does not end in a quote (write one inside it as \"\")",
             lines_.path(), line_);
      }
      split(*line);
    }
    if (extent() > 0) return true;
    empty_rows_above_ +=
        size_ >= fields_in_a_row_ && (size_ > 1 || has_quotes || fields_in_a_row_ == 1) ? 1 : 0;
  }
  return false;
}

bool Record::is_plain_comment() const {
  return marked_ && (trimmed((*this)[0]).size() < 2 || trimmed((*this)[0])[1] == ' ');
}

Index Record::extent() const {
  Index count = size_;
  while (count > 0 && trimmed((*this)[count - 1]).empty()) --count;
  return count;
}

void Record::check_size() const {
  if (size_ > kMaxColumns) {
    fail(MLP_ERROR_LIMIT, "{}, line {} has more than the limit of {} columns", lines_.path(), line_,
         kMaxColumns);
  }
}

void Record::split(std::string_view line) {
  if (delimiter_ == ' ') return split_at_blanks(line);
  constexpr std::size_t kStretch = 4096;
  text_ = line.data();
  size_ = 0;
  starts_.resize(std::max<std::size_t>(starts_.size(), 2));
  for (std::size_t first = 0; first < line.size(); first += kStretch) {
    starts_.resize(std::max(starts_.size(), size_ + kStretch + 2));
    std::uint32_t* next = &starts_[size_ + 1];
    const char delimiter = delimiter_;
    // No branch, since the widths of fields are unpredictable.
    for (std::size_t at = first, end = std::min(first + kStretch, line.size()); at < end; ++at) {
      *next = static_cast<std::uint32_t>(at + 1);
      next += line[at] == delimiter ? 1 : 0;
    }
    size_ = next - &starts_[1];
    check_size();
  }
  starts_[++size_] = static_cast<std::uint32_t>(line.size() + 1);
  check_size();
}

void Record::clear() {
  copy_.clear();
  starts_.resize(1);
  size_ = 0;
}

void Record::add(std::string_view field) {
  copy_.append(field).push_back(' ');
  text_ = copy_.data();
  starts_.push_back(static_cast<std::uint32_t>(copy_.size()));
  ++size_;
}

void Record::split_at_blanks(std::string_view line) {
  clear();
  for (const auto* at = line.begin();
       (at = std::find_if_not(at, line.end(), is_blank)) != line.end();) {
    const auto* const end = std::find_if(at, line.end(), is_blank);
    add({at, end});
    check_size();
    at = end;
  }
}

bool Record::has_only_simple_quotes(std::string_view line) const {
  Index pairs = 0;
  for (Index field = 0; field < size_; ++field) {
    const std::string_view text = (*this)[field];
    pairs += text.size() >= 2 && text.front() == '"' && text.back() == '"' ? 1 : 0;
  }
  return std::count(line.begin(), line.end(), '"') == 2 * pairs;
}

bool Record::has_quoted_field() const {
  for (Index field = 0; field < size_; ++field) {
    if (trimmed((*this)[field]).starts_with('"')) return true;
  }
  return false;
}

// Takes further lines while a field is open, unless the row may be a comment.
bool Record::split_quoted(std::string_view line) {
  struct Progress {
    Record& record;
    bool ended = false;
  } progress{*this};
  const auto on_field = [](void* field, std::size_t size, void* user) {
    Record& record = static_cast<Progress*>(user)->record;
    // A null field is an empty one without quotes: between blanks, that is no field.
    if ((field != nullptr || record.delimiter_ != ' ') && record.size_ <= kMaxColumns) {
      record.add({static_cast<const char*>(field), size});
    }
  };
  const auto on_row = [](int /*terminator*/, void* user) {
    static_cast<Progress*>(user)->ended = true;
  };

  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_EMPTY_IS_NULL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> release(&parser, csv_free);
  csv_set_delim(&parser, delimiter_);
  clear();
  std::string text;
  Index bytes = 0;
  for (std::optional<std::string_view> next = line; next; next = lines_.next()) {
    text.assign(*next).push_back('\n');
    if (delimiter_ == ' ') std::replace(text.begin(), text.end(), '\t', ' ');
    bytes += std::ssize(text);
    if (bytes > kMaxRowBytes + 1) return false;
    csv_set_blk_size(&parser, bytes);  // it grows by this much, so that copying stays linear
    if (csv_parse(&parser, text.data(), text.size(), on_field, on_row, &progress) != text.size()) {
      return false;
    }
    check_size();
    if (progress.ended || marked_) break;
  }
  return progress.ended;
}

}  // namespace mlp::table
