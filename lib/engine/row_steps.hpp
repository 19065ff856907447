// Plain descent on a small network, one row a step, through the single-row kernels.
#pragma once

#include "engine/lesson.hpp"

namespace mlp::engine {

bool suits_row_steps(const Lesson& lesson);
Outcome take_row_steps(const Lesson& lesson);

}  // namespace mlp::engine
