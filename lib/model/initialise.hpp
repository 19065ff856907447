#pragma once

#include "model/settings.hpp"
#include "model/topology.hpp"

namespace mlp {

// Draws the initial weights that the settings "init" and "seed" ask for.
void initialise(const Topology& topology, const Settings& settings, Parameters& parameters);

}  // namespace mlp
