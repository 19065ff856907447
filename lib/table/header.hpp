#pragma once

#include <optional>
#include <string>
#include <vector>

#include "table/sample.hpp"

namespace mlp::table {

// What stands above a table's rows.
struct Header {
  std::vector<std::string> cells;  // as written; none if the columns have no names
  Index line = 0;                  // of those
  Index fields = 0;                // on that line, with any empty ones at its end
  Index first_row = 0;             // the sample's first row that is neither title nor header
  bool in_preamble = false;        // the names are from a comment or a title
};

// `expected` are names that the header is likely to have, and `given` says whether there is one.
Header find_header(const Sample& sample, const std::vector<std::string>& expected,
                   std::optional<bool> given, const std::string& path);

}  // namespace mlp::table
