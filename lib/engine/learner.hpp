#pragma once

#include "core/real.hpp"
#include "engine/engine.hpp"

namespace mlp::engine::inline MLP_REAL {

std::unique_ptr<Learner> make_learner(std::optional<Plan> plan);

}  // namespace mlp::engine::inline MLP_REAL
