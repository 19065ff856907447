// The library's options as flags of `mlp train`.
#pragma once

#include "client/client.hpp"
#include "command.hpp"

namespace mlp::app {

std::vector<Flag> option_flags();

// Only those that were given.
client::Options given_options(const Arguments& arguments);

// The DATA that --validation names, or nothing if it is a fraction.
std::string validation_data(const Arguments& arguments);

// The task that the flags ask for or imply, or nothing.
std::string requested_task(const Arguments& arguments);

}  // namespace mlp::app
