#include "table/text/layout.hpp"

#include <algorithm>

#include "table/fail.hpp"
#include "table/files/foreign.hpp"

namespace mlp::table {
namespace {

const char* mark_name(char mark) { return mark == ',' ? "comma" : "point"; }

// Fortran would read 2D3 and 0.5-100 as numbers, but it writes them with more digits and signs.
bool may_be_a_code(std::string_view number) {
  if (number.find_first_of("ED") != number.npos) return number.find_first_of(".,+-") == number.npos;
  return number.size() <= 8 && number.find_first_of("+-", 1) != number.npos &&
         number.find_first_of("ed") == number.npos;
}

void add_column(const SampleRows& rows, Index position, Layout& layout) {
  ColumnLayout& column = layout.columns.emplace_back();
  std::map<std::string_view, Index> counts;
  std::vector<double> numbers;
  Index words = 0;
  Index codes = 0;
  Index commonest = 0;
  bool whole_numbers = true;
  bool counts_up = true;
  double next = !rows.empty() && rows[0]->number(position) == 1 ? 1 : 0;
  for (const SampleRow* row : rows) {
    const std::string& cell = row->cells[position];
    const double number = row->number(position);
    whole_numbers = whole_numbers && std::fmod(number, 1) == 0;
    counts_up = counts_up && number == next++;
    commonest = std::max(commonest, ++counts[cell]);
    words += row->holds[position] == Holds::word ? 1 : 0;
    if (std::isnan(number)) continue;
    numbers.push_back(number);
    column.long_labels |= std::abs(number) >= kLeastInexact && is_integer(cell);
    codes += may_be_a_code(cell) ? 1 : 0;
    if (may_be_a_code(cell) && counts[cell] > 1) column.doubtful_code = cell;
  }
  const bool text = words > std::ssize(numbers);
  column.kind = text ? Use::words : (numbers.empty() ? Use::either : Use::numbers);
  column.long_labels &= std::ssize(counts) <= std::min(kFewValues, std::ssize(rows) / 2);
  if (text || 2 * codes <= std::ssize(numbers)) column.doubtful_code.clear();
  const bool constant = std::ssize(rows) >= kTellingRows && commonest * 20 >= std::ssize(rows) * 19;
  layout.profiles.push_back(
      {text, commonest == 1, constant, whole_numbers, counts_up, column.kind == Use::either});
  layout.profiles.back().set_quartiles(std::move(numbers));
  if (position > 0 || !text) return;
  for (const auto& [word, count] : counts) layout.first_words.emplace(word);
}

void name_columns(Layout& layout, const std::string& path) {
  const Header& header = layout.header;
  const Index width = std::ssize(layout.columns);
  const Index count = std::ssize(header.cells);
  if (count == 0) return;
  // R leaves out the name of the row names.
  if (count == width - 1 && header.fields == layout.fields - 1 &&
      layout.profiles[0].all_different) {
    layout.names = {""};
  } else if (count > width || (count < width && header.fields != layout.fields)) {
    fail(MLP_ERROR_DATA, "{}, line {} seems to name {}, but the rows have {}. Make them agree{}",
         path, header.line, counted(count, "column"), width,
         layout.last_misfit > 0
             ? ""
             : fmt::format(" or, if it is no header, add --skip {}", header.line));
  }
  const std::string place = fmt::format("{}, line {}", path, header.line);
  for (const std::string& cell : header.cells) layout.names.push_back(checked_word(cell, place));
  layout.names.resize(width);
  layout.names = distinct_names(std::move(layout.names));
}

// A column goes by its own numbers, else by the rest of the file, else by a training file with
// the same delimiter. Otherwise 1.234 has decimals, unless that file had decimal commas, or
// semicolons and a 567 in the same column make it look like a thousand.
void choose_marks(const SampleRows& rows, const SourceOptions& options, Layout& layout) {
  const char given = options.format.decimal.value_or(0);
  const bool had_commas = options.usual.decimal_mark == mark_name(',');
  std::set<char> in_file;
  std::vector<bool> doubtful;
  for (ColumnLayout& column : layout.columns) {
    column.decimal_mark = given;
    std::set<char> seen;  // the marks, and 0 for a number without a point
    for (const SampleRow* row : rows) {
      const std::string& cell = row->cells[doubtful.size()];
      if (column.kind != Use::numbers || row->holds[doubtful.size()] != Holds::number) continue;
      if (column.decimal_mark == 0) column.decimal_mark = evident_mark(cell);
      seen.insert(cell.find('.') == cell.npos ? 0 : '.');
      if (cell.find(',') != cell.npos) seen.insert(',');
    }
    if (column.decimal_mark != 0) in_file.insert(column.decimal_mark);
    const bool may_group =
        had_commas || (seen.contains(0) && (layout.delimiter == ';' || seen.size() == 1));
    doubtful.push_back(seen.contains(',') || (layout.delimiter != ',' && may_group));
  }
  if (in_file.empty() && !options.usual.decimal_mark.empty() &&
      options.usual.delimiter == layout.dialect.delimiter) {
    in_file.insert(had_commas ? ',' : '.');
  }
  if (in_file.size() == 1) layout.dialect.decimal_mark = mark_name(*in_file.begin());
  for (std::size_t at = 0; at < doubtful.size(); ++at) {
    char& mark = layout.columns[at].decimal_mark;
    if (mark == 0 && in_file.size() == 1) mark = *in_file.begin();
    if (mark == 0 && in_file.empty() && !doubtful[at]) mark = '.';
  }
}

}  // namespace

Layout propose_layout(Lines& lines, const SourceOptions& options) {
  const TextFormat& format = options.format;
  const Names top = lines.excerpt(format.skip_lines + 1, format.skip_lines + 10'000);
  refuse_unsupported_text(lines.path(), top, format);
  const std::optional<Header> declared = declared_header(top, format.skip_lines + 1);
  const Sample sample = take_sample(lines, declared ? declared->last_line : format.skip_lines,
                                    declared ? declared->comment_mark : '#', options);
  Layout layout;
  layout.delimiter = sample.delimiter;
  layout.fields = sample.fields;
  Header& header = layout.header = declared ? *declared : find_header(sample, lines, options);
  if (format.header == false) header.cells.clear();
  const Index first_row = std::count_if(sample.rows.begin(), sample.rows.end(),
                                        [&](auto& row) { return row.line <= header.last_line; });
  if (first_row == std::ssize(sample.rows))
    fail(MLP_ERROR_DATA, "{} has no rows below its header", lines.path());
  for (const SampleRow& row : std::span(sample.rows).subspan(first_row)) {
    if (row.size() != sample.fields && !row.marked) layout.last_misfit = row.line;
  }

  const SampleRows rows = sample.full_rows(first_row);
  layout.profiled_rows = std::ssize(rows);
  // Separators at the ends of the rows make no columns.
  Index width = std::clamp<Index>(std::ssize(header.cells), 1, sample.fields);
  for (const SampleRow* row : rows) width = std::max(width, row->extent);
  for (Index position = 0; position < width; ++position) add_column(rows, position, layout);
  name_columns(layout, lines.path());

  static const std::map<char, std::string> kDelimiters{
      {',', "commas"}, {';', "semicolons"}, {'\t', "tabs"}, {'|', "bars"}, {' ', "spaces"}};
  layout.dialect = {kDelimiters.at(sample.delimiter), "", layout.names.empty() ? "no" : "yes",
                    !format.comments ? options.usual.comments : (*format.comments ? "yes" : "no")};
  choose_marks(rows, options, layout);
  return layout;
}

}  // namespace mlp::table
