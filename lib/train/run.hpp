#pragma once

#include "train/trainer.hpp"

namespace mlp::train {

// The one training loop. It goes on from the model's history and state until the run ends, returns
// why, and throws if it diverges.
StopReason run_epochs(Trainer& trainer, const RunData& data);

}  // namespace mlp::train
