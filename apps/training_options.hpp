// The library's options as flags of `mlp train`.
#pragma once

#include "client/client.hpp"
#include "command.hpp"
#include "table/request.hpp"

namespace mlp::app {

std::vector<Flag> option_flags();

// Only those that were given.
client::Options given_options(const Arguments& arguments);

// The DATA that --validation names, or nothing if it is a fraction.
std::string validation_data(const Arguments& arguments);

// Tells `request` the task that the flags ask for or imply.
void imply_task(const Arguments& arguments, table::Request& request);

}  // namespace mlp::app
