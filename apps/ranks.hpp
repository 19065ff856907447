// The processes that train one model: those that an MPI launcher started, or else this one alone.
#pragma once

#include "client/client.hpp"
#include "command.hpp"
#include "table/request.hpp"

namespace mlp::app {

Flag no_mpi_flag();

// Runs `command` on all ranks. If it throws on any it does on all, and only rank 0 speaks.
Exit run_on_ranks(const Arguments& arguments, Exit (*command)(const Arguments&));

bool is_first_rank();
// Narrows `request` to this rank's share of the rows and of its machine's memory.
table::Request own_share(table::Request request);

// These are collective. Each throws if another rank has failed.
std::int64_t reduce_over_ranks(std::int64_t value, mlp_reduction reduction);
double sum_over_ranks(double value);
client::Trainer trainer_for_ranks(mlp_model* model, const mlp_options* options);

}  // namespace mlp::app
