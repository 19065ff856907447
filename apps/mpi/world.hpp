// What the tool needs of MPI. It is in a module of its own, which only a launched tool loads, since
// loading MPI's libraries would take longer than many a command.
#pragma once

#include <cstdint>

#include "client/processes.hpp"

namespace mlp::app {

// The ranks of MPI_COMM_WORLD.
struct World : client::Processes {
  mlp_status (*create_trainer)(mlp_model* model, const mlp_options* options, mlp_trainer** trainer);
  std::int64_t memory_budget;  // this rank's part of its machine's default
};

}  // namespace mlp::app

// Starts MPI, which then runs until the process exits.
extern "C" MLP_API const mlp::app::World* mlp_join_world();
