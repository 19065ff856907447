// Sums of short float arrays through shared memory, for a few ranks on one machine. A small
// network's step is so short that the two rounds of messages in MPI_Allreduce would show: on two
// ranks they lengthen the step of bench_ranks's surrogate by 5%.
#pragma once

#include <mlp/mpi.h>

#include <span>

namespace mlp::mpi {

// Collective. Gives `comm`, whose ranks share their memory, mailboxes that last as long as it does,
// unless it has them or MPI cannot provide them.
void add_mailboxes(MPI_Comm comm);

// Collective. Sums `values` over `comm` and returns true, or on every rank does nothing.
bool sum_in_mailboxes(MPI_Comm comm, std::span<float> values);

}  // namespace mlp::mpi
