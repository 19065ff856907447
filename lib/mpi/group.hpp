// The ranks of a communicator, and how they come to share one outcome.
#pragma once

#include <mlp/mpi.h>

#include <cstddef>
#include <new>

#include "client/client.hpp"

namespace mlp::mpi {

// The status that `body` returns or throws, with its message in mlp_last_error().
template <class Body>
mlp_status status_of(Body body) noexcept {
  try {
    return body();
  } catch (const client::Error& error) {
    return mlp_set_error(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return mlp_set_error(MLP_ERROR_MEMORY, "out of memory");
  }
}

inline void require(bool condition, const char* message) {
  if (!condition) throw client::Error(MLP_ERROR_ARGUMENT, message);
}

class Group {
 public:
  explicit Group(MPI_Comm comm);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  // How many of the ranks share this one's memory.
  [[nodiscard]] int ranks_on_machine() const;

  // Throws on every rank if `status` is an error on any.
  void agree(mlp_status status) const;
  // Runs `step`, which may be any local work, and throws on every rank if it throws on any.
  template <class Step>
  void together(Step step) const {
    agree(status_of([&] {
      step();
      return MLP_OK;
    }));
  }
  void broadcast(void* bytes, std::size_t size, int root) const;
  // Makes `trainer` reduce over this group.
  void attach(mlp_trainer* trainer) const;

 private:
  MPI_Comm comm_;
  int rank_ = 0;
  int size_ = 0;
};

// MPI_Comm_f2c, which would abort outside MPI's lifetime; Group refuses the result there.
MPI_Comm from_fortran(MPI_Fint comm);

}  // namespace mlp::mpi
