// As the function of the same name in engine.hpp.
#pragma once

#include "core/real.hpp"
#include "engine/engine.hpp"

namespace mlp::engine::inline MLP_REAL {

Index differentiate(const BatchSource& source, const Derivatives& to, Execution execution);

}  // namespace mlp::engine::inline MLP_REAL
