#pragma once

#include <map>
#include <string>

#include "client/client.hpp"

namespace mlp::client {

// One-run settings: every row is trained on, for all of the epochs.
inline Options plain_run(std::map<std::string, std::string> settings) {
  settings.insert({{"validation", "0"}, {"patience", "0"}});
  auto options = make<Options>(mlp_options_create);
  for (const auto& [name, value] : settings) {
    check(mlp_options_set(options.get(), name.c_str(), value.c_str()));
  }
  return options;
}

}  // namespace mlp::client
