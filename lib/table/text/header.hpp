#pragma once

#include "table/text/preamble.hpp"
#include "table/text/sample.hpp"

namespace mlp::table {

// Finds the names of the columns, if there are any, and where the rows begin. Throws where the
// first row could be either.
Header find_header(const Sample& sample, Lines& lines, const SourceOptions& options);

}  // namespace mlp::table
