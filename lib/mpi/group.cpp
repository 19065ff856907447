#include "group.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "mailboxes.hpp"

namespace mlp::mpi {
namespace {

// MPI counts in int, so longer arrays go in pieces.
constexpr std::size_t kPiece = std::size_t{1} << 30U;

// MPI returns errors only if the host gave the communicator such a handler.
void check(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw client::Error(MLP_ERROR_GROUP, text.data());
}

bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

// `user` is the communicator's Fortran handle, an integer, so a trainer has nothing of ours to
// free.
int reduce_over(void* user, void* values, int64_t count, mlp_type type, mlp_reduction reduction) {
  MPI_Comm comm = MPI_Comm_f2c(static_cast<MPI_Fint>(reinterpret_cast<std::intptr_t>(user)));
  const bool single = type == MLP_FLOAT32;
  const std::size_t width = single ? sizeof(float) : sizeof(double);
  const auto total = static_cast<std::size_t>(count);
  if (single && reduction == MLP_SUM &&
      sum_in_mailboxes(comm, {static_cast<float*>(values), total})) {
    return 0;
  }
  for (std::size_t done = 0; done < total; done += kPiece) {
    const int code = MPI_Allreduce(MPI_IN_PLACE, static_cast<std::byte*>(values) + done * width,
                                   static_cast<int>(std::min(kPiece, total - done)),
                                   single ? MPI_FLOAT : MPI_DOUBLE,
                                   reduction == MLP_SUM ? MPI_SUM : MPI_MAX, comm);
    if (code != MPI_SUCCESS) return 1;
  }
  return 0;
}

}  // namespace

Group::Group(MPI_Comm comm) : comm_(comm) {
  require(mpi_is_running(), "MPI is not running: call this between MPI_Init and MPI_Finalize");
  require(comm != MPI_COMM_NULL, "the communicator is MPI_COMM_NULL");
  int joins_two_groups = 0;
  check(MPI_Comm_test_inter(comm, &joins_two_groups));
  require(joins_two_groups == 0, "an intercommunicator cannot be a training group");
  check(MPI_Comm_rank(comm, &rank));
  check(MPI_Comm_size(comm, &size));
  reduce = reduce_over;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): never dereferenced
  user = reinterpret_cast<void*>(static_cast<std::intptr_t>(MPI_Comm_c2f(comm)));
}

int Group::ranks_on_machine() const {
  agree();
  MPI_Comm machine = MPI_COMM_NULL;
  check(MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
  int ranks = 1;
  MPI_Comm_size(machine, &ranks);
  MPI_Comm_free(&machine);
  return ranks;
}

void Group::broadcast(void* bytes, std::size_t count, int root) const {
  agree();
  for (std::size_t done = 0; done < count; done += kPiece) {
    check(MPI_Bcast(static_cast<std::byte*>(bytes) + done,
                    static_cast<int>(std::min(kPiece, count - done)), MPI_BYTE, root, comm_));
  }
}

void Group::attach(mlp_trainer* trainer) const {
  if (size > 1 && ranks_on_machine() == size) add_mailboxes(comm_);
  client::check(mlp_trainer_set_group(trainer, rank, size, reduce, user));
}

MPI_Comm from_fortran(MPI_Fint comm) {
  return mpi_is_running() ? MPI_Comm_f2c(comm) : MPI_COMM_NULL;
}

}  // namespace mlp::mpi
