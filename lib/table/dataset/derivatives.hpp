// Known derivatives of the targets: from an array of their own, or from columns.
#pragma once

#include "table/dataset/assembly.hpp"

namespace mlp::table {

// The COL of each of the request's COL=OUTPUT/INPUT.
Positions derivative_positions(const Source& source, const Request& request);

// Reads the request's array, if it has one, for the rows, targets and features that `parts` has.
void read_derivative_array(const Request& request, Parts& parts);

// Works out which entry each of the parts' columns of derivatives holds, from the request.
std::vector<DerivativeColumn> derivative_entries(const Request& request, const Parts& parts);

// Makes the parts' derivatives one column for each output and input. With `entries`, they hold only
// those so far. Returns a description. Call it once the answers are settled.
std::string settle_derivatives(const std::vector<DerivativeColumn>& entries, Parts& parts);

}  // namespace mlp::table
