#pragma once

#include "client/client.hpp"

namespace mlp::client {

// One-run settings: every row is trained on, for all of the epochs.
inline Options plain_run(Settings settings) {
  settings.insert({{"validation", "0"}, {"patience", "0"}});
  return options(settings);
}

}  // namespace mlp::client
