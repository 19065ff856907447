#pragma once

#include <limits>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/index.hpp"

namespace mlp {

struct Column {
  std::string name;
  std::vector<std::string> categories;  // none for a numeric column
  bool has_gaps = false;
  // In a trained model, what fills a gap: a value or a category's index.
  double fill = std::numeric_limits<double>::quiet_NaN();

  [[nodiscard]] Index inputs() const { return std::max<Index>(1, std::ssize(categories)); }
  // Whether `cell` is a gap, a finite number in a numeric column or the index of a category.
  [[nodiscard]] bool can_take(double cell) const;
};

// What the columns mean; see <mlp/schema.h>. Any of the lists may be empty: no columns stands for
// unnamed numeric ones without gaps.
struct Schema {
  std::vector<Column> columns;
  std::vector<std::string> targets;
  std::vector<std::string> classes;
  std::map<std::string, std::string, std::less<>> notes;

  // The network inputs that `column_count` columns become.
  [[nodiscard]] Index inputs(Index column_count) const;
  [[nodiscard]] bool has_column_names() const;
  // "column 'age'" or "column 3", counting from 0, for messages.
  [[nodiscard]] std::string describe_column(Index column) const;
  // Throws unless the lists that are not empty fit these counts.
  void check_fits(Index column_count, Index target_count, Index class_count) const;
};

// For each of `wanted`, its index in `names`: of the exact match, or else of the only one that
// matches when case and padding are ignored, or else -1.
std::vector<Index> match_names(std::span<const std::string> wanted,
                               std::span<const std::string> names);

}  // namespace mlp
