#include "data/schema.hpp"

#include <cmath>
#include <unordered_map>

#include "core/names.hpp"

namespace mlp {

bool Column::can_take(double cell) const {
  if (categories.empty() || std::isnan(cell)) return !std::isinf(cell);
  return cell >= 0 && cell < static_cast<double>(categories.size()) && cell == std::floor(cell);
}

Index Schema::inputs(Index column_count) const {
  if (columns.empty()) return column_count;
  Index total = 0;
  for (const Column& column : columns) total += column.inputs();
  return total;
}

bool Schema::has_column_names() const {
  return std::any_of(columns.begin(), columns.end(),
                     [](const Column& column) { return !column.name.empty(); });
}

std::string Schema::describe_column(Index column) const {
  if (columns.empty() || columns[column].name.empty()) return concat("column ", column);
  return concat("column '", columns[column].name, "'");
}

void Schema::check_fits(Index column_count, Index target_count, Index class_count) const {
  const auto check = [](Index named, Index expected, const char* what) {
    if (named != 0 && named != expected) {
      fail(MLP_ERROR_ARGUMENT, "the schema has ", named, " ", what, " instead of ", expected);
    }
  };
  check(std::ssize(columns), column_count, "columns");
  check(std::ssize(targets), class_count > 0 ? 1 : target_count, "targets");
  check(std::ssize(classes), class_count, "classes");
}

std::vector<Index> match_names(std::span<const std::string> wanted,
                               std::span<const std::string> names) {
  using Lookup = std::unordered_map<std::string, Index>;
  const auto enter = [](Lookup& lookup, const std::string& name, Index index) {
    if (const auto [entry, fresh] = lookup.emplace(name, index); !fresh) entry->second = -1;
  };
  Lookup exact;
  Lookup loose;
  for (Index index = 0; index < std::ssize(names); ++index) {
    enter(exact, names[index], index);
    enter(loose, folded(names[index]), index);
  }
  std::vector<Index> indices;
  for (const std::string& name : wanted) {
    if (const auto same = exact.find(name); same != exact.end()) {
      indices.push_back(same->second);
    } else {
      const auto alike = loose.find(folded(name));
      indices.push_back(alike == loose.end() ? -1 : alike->second);
    }
  }
  return indices;
}

}  // namespace mlp
