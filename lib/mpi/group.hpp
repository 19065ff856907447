// The ranks of a communicator. Each exchange first agrees that none has failed.
#pragma once

#include <mlp/mpi.h>

#include <cstddef>

#include "client/processes.hpp"

namespace mlp::mpi {

inline void require(bool condition, const char* message) {
  if (!condition) throw client::Error(MLP_ERROR_ARGUMENT, message);
}

class Group : public client::Processes {
 public:
  explicit Group(MPI_Comm comm);

  // How many of the ranks share this one's memory.
  [[nodiscard]] int ranks_on_machine() const;
  void broadcast(void* bytes, std::size_t count, int root) const;
  // Makes `trainer` reduce over this group.
  void attach(mlp_trainer* trainer) const;

 private:
  MPI_Comm comm_;
};

// MPI_Comm_f2c, which would abort outside MPI's lifetime; Group refuses the result there.
MPI_Comm from_fortran(MPI_Fint comm);

}  // namespace mlp::mpi
