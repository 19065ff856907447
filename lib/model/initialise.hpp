#pragma once

#include "model/settings.hpp"

namespace mlp {

// Draws the initial weights that the settings "init" and "seed" ask for.
void initialise(Network& network, const Settings& settings);

}  // namespace mlp
