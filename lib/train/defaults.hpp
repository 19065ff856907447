// What "auto" means for training, and which settings go together.
#pragma once

#include "model/model.hpp"
#include "model/options.hpp"

namespace mlp::train {

// The model's settings with `options` laid over them. Throws if they would change the network, or
// contradict each other.
Settings settings_for(const Model& model, const Options& options);

// For single steps, and for runs that do not go by libmlp's own tuning.
double usual_rate(const Model& model);

// Settles every "auto" of a run on `rows` rows but the scaling, which needs to see them.
void settle_run(Model& model, Index rows, bool has_validation_set);

// Turns what settle_run chose back into "auto".
void unsettle(Settings& settings);

}  // namespace mlp::train
