#pragma once

#include "core/team.hpp"
#include "engine/learner.hpp"

namespace mlp::engine {

// Ends a step whose row groups have each filled a gradient: sums them into the first, then over the
// group of processes, clips the sum and updates the weights, each share taking a slice. Every
// member of the team calls it.
void reduce_and_update(const Lesson& lesson, Classroom& room, const Member& member, UpdateRule rule,
                       Index batch_rows, Outcome& outcome);

}  // namespace mlp::engine
