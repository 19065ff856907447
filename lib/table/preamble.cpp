#include "table/preamble.hpp"

#include <algorithm>
#include <set>

#include "table/fail.hpp"

namespace mlp::table {
namespace {

// MATLAB, Fortran and C have marks of their own.
constexpr std::string_view kCommentMarks = "#%!/";

bool is_comment(const SampleRow& row) {
  return row.marked || row.cells[0].find_first_of(kCommentMarks) == 0;
}

bool is_rule(const SampleRow& row) {
  return std::all_of(row.cells.begin(), row.cells.end(), [](const std::string& cell) {
    return cell.find_first_not_of("#%!/-=_*+| ") == std::string::npos;
  });
}

// The names on a line, which need not be separated as the rows are.
Names names_on(const SampleRow& row, char delimiter, Index width) {
  Names cells(row.cells.begin(), row.cells.begin() + row.extent);
  cells[0] = trimmed(cells[0].erase(0, cells[0].find_first_not_of(kCommentMarks)));
  if (cells[0].empty() && delimiter == ' ') cells.erase(cells.begin());
  if (delimiter != ' ' && std::ssize(cells) == width) return cells;
  std::string text;
  for (const std::string& cell : cells) text += cell + (delimiter == ' ' ? ' ' : ',');
  const auto split = [&](std::string_view separators) {
    std::replace_if(
        text.begin(), text.end(),
        [&](char byte) { return separators.find(byte) != std::string_view::npos; }, ',');
    return list_items(text);
  };
  if (Names names = split(";|\t"); std::ssize(names) == width) return names;
  if (std::ssize(cells) == width) return cells;
  Names names = split(" ");
  if (!names.empty() && names[0].ends_with(':')) names.erase(names.begin());  // as in "columns:"
  return names;
}

bool look_like_units(const Names& names) {
  static const std::set<std::string, std::less<>> kUnits{
      "-",  "%",   "m", "cm", "mm", "km", "nm", "s",  "ms", "kg",  "g",  "K",
      "Pa", "bar", "N", "J",  "W",  "V",  "Hz", "eV", "C",  "deg", "rad"};
  const Index units = std::count_if(names.begin(), names.end(), [](const std::string& name) {
    return kUnits.contains(name) || name.find_first_of("[(") == 0 ||
           name.find('/') != std::string::npos;
  });
  return 2 * units > std::ssize(names) ||
         std::set(names.begin(), names.end()).size() < names.size();
}

}  // namespace

bool has_expected_names(const Names& names, const Names& expected) {
  const std::vector<Index> found = match_names(expected, names);
  const Index absent = std::count(found.begin(), found.end(), -1);
  return 2 * absent < std::ssize(found) && (absent == 0 || !parse_number(expected[0]));
}

Header header_in_preamble(const Sample& sample, Index rows, Index width, const Names& expected,
                          bool is_promised, const std::string& path) {
  const auto names_at = [&](Index at) {
    return names_on(sample.rows[at], sample.delimiter, width);
  };
  const auto header = [&](Index at, Names names) {
    const Index line = sample.rows[at].line;
    if (std::ssize(names) != width) {
      fail(MLP_ERROR_DATA,
           "{}, line {} seems to name {}, but the rows have {}. Make them agree or, if it is no "
           "header, pass over it with --skip {}",
           path, line, counted(std::ssize(names), "column"), width, line);
    }
    return Header{std::move(names), line, sample.fields, rows, true};
  };
  for (Index at = rows - 1; at >= 0; --at) {
    Names names = names_at(at);
    if (!has_expected_names(names, expected)) continue;
    // Rows to predict often lack the cell of the target that their header still names.
    if (std::ssize(names) > width && std::ssize(expected) == width) {
      const std::vector<Index> found =
          match_names(expected, {names.begin(), names.begin() + width});
      if (std::count(found.begin(), found.end(), -1) == 0) names.resize(width);
    }
    return header(at, std::move(names));
  }

  Index last = rows - 1;
  while (last >= 0 && is_rule(sample.rows[last])) --last;
  if (last < 0 || width < 2) return {};
  // numpy.savetxt and many simulations put the names in a comment, some with units below them.
  const auto comments_names = [&](Index at) {
    if (at < 0 || !is_comment(sample.rows[at])) return false;
    const Names names = names_at(at);
    return std::ssize(names) == width &&
           std::none_of(names.begin(), names.end(),
                        [](const std::string& name) { return parse_number(name); });
  };
  if (comments_names(last - 1) && look_like_units(names_at(last))) --last;
  if (comments_names(last)) return header(last, names_at(last));
  // Between spaces any sentence has many fields; elsewhere they are names.
  const SampleRow& row = sample.rows[last];
  if (!is_comment(row) && row.extent > width && row.count(Holds::number) == 0 &&
      (sample.delimiter != ' ' || is_promised)) {
    return header(last, {row.cells.begin(), row.cells.begin() + row.extent});
  }
  return {};
}

}  // namespace mlp::table
