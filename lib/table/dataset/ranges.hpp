#pragma once

#include <mlp/model.h>

#include "table/source.hpp"

namespace mlp::table {

// Throws if the columns at `features`, which were matched by position alone, lie outside the
// model's training ranges in a way that another choice of columns would explain.
void check_ranges(const mlp_model* model, const Source& source, const Positions& features);

}  // namespace mlp::table
