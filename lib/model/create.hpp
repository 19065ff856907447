// Freshly initialised models, with what is "auto" about their shape settled.
#pragma once

#include "data/source.hpp"
#include "model/model.hpp"

namespace mlp {

Model create_model(Index inputs, Index outputs, Settings settings);
Model create_model(const Dataset& dataset, Settings settings);
Model create_model(const Graph& graph, Settings settings);

// The mean of copies of `members`.
Model create_ensemble(std::span<const Model* const> members);

}  // namespace mlp
