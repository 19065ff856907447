#include "table/source.hpp"

#include <algorithm>
#include <charconv>

#include "table/fail.hpp"

namespace mlp::table {
namespace {

// The positions that "3" or "2-5" stands for, or none.
std::vector<Index> parse_range(std::string_view text, Index width) {
  Index first = 0;
  const char* end = std::from_chars(text.begin(), text.end(), first).ptr;
  Index last = first;
  if (end != text.end() && *end == '-') {
    last = 0;
    end = std::from_chars(end + 1, text.end(), last).ptr;
  }
  std::vector<Index> positions;
  if (end != text.end() || first < 1 || last > width) return positions;
  for (Index number = first; number <= last; ++number) positions.push_back(number - 1);
  return positions;
}

}  // namespace

std::string position_list(const std::vector<Index>& positions) {
  std::string list;
  for (std::size_t first = 0, last = 0; first < positions.size(); first = ++last) {
    while (last + 1 < positions.size() && positions[last + 1] == positions[last] + 1) ++last;
    list += fmt::format("{}{}", list.empty() ? "" : ",", positions[first] + 1);
    if (last > first) list += fmt::format("-{}", positions[last] + 1);
  }
  return list;
}

std::vector<Index> parse_positions(const std::string& list, Index width) {
  std::vector<Index> positions;
  for (const std::string& item : list_items(list)) {
    for (const Index position : parse_range(item, width)) positions.push_back(position);
    if (std::ssize(positions) > width) return {};
  }
  return positions;
}

Column Source::column(Index position) const {
  Column column;
  column.position = position;
  if (!names.empty()) column.name = names[position];
  return column;
}

bool Source::is_named_like_id(Index position) const {
  return !names.empty() &&
         (is_unnamed(names[position]) || table::is_named_like_id(names[position]));
}

Positions Source::find(const Names& wanted) const {
  Positions positions = match_names(wanted, names);
  for (std::size_t at = 0; grid && at < wanted.size(); ++at) {
    if (positions[at] >= 0 && names[positions[at]] != wanted[at]) positions[at] = -1;
  }
  return positions;
}

Positions Source::expand(const std::string& item) const {
  if (const Index named = find({item})[0]; named >= 0) return {named};
  if (!grid) return parse_range(item, width());
  Positions positions;
  for (Index position = 0; position < width(); ++position) {
    if (names[position].starts_with(item + "[")) positions.push_back(position);
  }
  return positions;
}

Positions Source::select(const std::string& list, std::string_view flag) const {
  if (list.empty()) return {};
  // A name may have commas of its own.
  const Names items = find({list})[0] >= 0 ? Names{list} : list_items(list);
  const Positions named = find(items);
  if (items.empty()) fail(MLP_ERROR_ARGUMENT, "{} names no column", flag);
  std::vector<Index> positions;
  std::vector<bool> taken(width());
  for (std::size_t item = 0; item < items.size(); ++item) {
    const std::vector<Index> found =
        named[item] >= 0 ? std::vector{named[item]} : expand(items[item]);
    if (found.empty()) {
      fail(MLP_ERROR_ARGUMENT, "{}: {} has no {} {}; its {} {}", flag, path,
           grid ? "variable" : "column", shown(items[item]), counted(width(), "column"),
           names.empty() ? "have no names, and count from 1" : "are " + listed(names));
    }
    for (const Index position : found) {
      if (!taken[position]) positions.push_back(position);
      taken[position] = true;
    }
  }
  return positions;
}

void set_uses(const Positions& positions, Use use, std::vector<Use>& uses) {
  for (const Index position : positions) {
    uses[position] = use;
    ++use.order;
  }
}

void ColumnProfile::set_quartiles(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return;
  std::sort(values.begin(), values.end());
  lower_quartile = values[values.size() / 4];
  upper_quartile = values[values.size() - 1 - values.size() / 4];
}

SourceOptions source_options(const Request& request) {
  SourceOptions options;
  options.format = request.format;
  options.gaps = {request.missing, request.not_missing};
  options.allow_external = request.allow_external;
  options.wants_variables = !request.features.empty();
  options.more_files = request.more_data;
  options.kept_dimensions = list_items(request.kept_dimensions);
  // An array of derivatives has a row for every point.
  options.drops_rows_without_target = request.derivatives.empty();
  options.spool_folder = request.spool_folder;
  return options;
}

std::string shape_text(const std::vector<Index>& shape) {
  std::string text;
  for (const Index extent : shape) text += (text.empty() ? "" : " x ") + std::to_string(extent);
  return shape.empty() ? "one value" : text;
}

}  // namespace mlp::table
