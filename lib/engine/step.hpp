// One thread's part in the steps of a lesson.
#pragma once

#include "core/team.hpp"
#include "engine/learner.hpp"

namespace mlp::engine {

// Otherwise each block of weights is updated as soon as its gradient is known, while it is in
// cache.
bool needs_whole_gradient(const Lesson& lesson, const Plan& plan);

// Every member of the team calls this, and all get the same outcome.
Outcome take_steps(const Lesson& lesson, Classroom& room, const Member& member);

}  // namespace mlp::engine
