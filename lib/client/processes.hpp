// mlp_group_run for C++ code outside libmlp.
#pragma once

#include <new>

#include "client/client.hpp"

namespace mlp::client {

// The status that `body` returns or throws, with its message in mlp_last_error().
template <class Body>
mlp_status status_of(const Body& body) noexcept {
  try {
    return body();
  } catch (const Error& error) {
    return mlp_set_error(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return mlp_set_error(MLP_ERROR_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return mlp_set_error(MLP_ERROR_INTERNAL, error.what());
  }
}

// A group, as mlp_trainer_set_group describes it.
struct Processes {
  int rank = 0;
  int size = 1;
  mlp_reduce_callback reduce = nullptr;
  void* user = nullptr;

  // Runs `phase`, which returns a status. If it fails or throws on any process, this fails on all.
  template <class Phase>
  [[nodiscard]] mlp_status run(Phase phase) const {
    const auto call = [](void* context) { return status_of(*static_cast<Phase*>(context)); };
    return mlp_group_run(rank, size, reduce, user, call, &phase);
  }

  // Throws if another process has failed. An exchange that libmlp does not make begins with this.
  void agree() const {
    check(run([] { return MLP_OK; }));
  }

  [[nodiscard]] double combine(double value, mlp_reduction reduction) const {
    agree();
    if (reduce(user, &value, 1, MLP_FLOAT64, reduction) != 0)
      throw Error(MLP_ERROR_GROUP, "an exchange with the other processes failed");
    return value;
  }
};

}  // namespace mlp::client
