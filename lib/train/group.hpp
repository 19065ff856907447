// The processes that train one model together. A lone process is a group of one.
//
// No process may be left waiting for one that has failed. So work runs in phases, and each exchange
// begins with an agreement that none has failed. A process that throws anywhere in a phase joins
// the others' next agreement, whichever that is, and all leave the phase together.
#pragma once

#include <mlp/train.h>

#include <span>
#include <string_view>

#include "core/index.hpp"

namespace mlp::train {

class Group {
 public:
  Group() = default;
  Group(Index rank, Index size, mlp_reduce_callback callback, void* user);

  [[nodiscard]] Index rank() const { return rank_; }
  [[nodiscard]] Index size() const { return size_; }

  // Runs `phase`. If it throws on some processes, the others throw MLP_ERROR_GROUP with the message
  // of the first. Phases nest, and none may swallow an exception from the calls below.
  template <class Phase>
  void run(const Phase& phase) const {
    if (size_ == 1) return phase();
    begin_phase();
    try {
      phase();
    } catch (...) {
      announce_failure();
      throw;
    }
    agree();
  }

  // Every process makes the same calls in the same order, inside a phase.
  void reduce(std::span<double> values, mlp_reduction reduction) const;
  [[nodiscard]] double sum(double value) const;
  [[nodiscard]] Index sum(Index value) const;
  [[nodiscard]] Index max(Index value) const;
  // Gives everyone the values of rank 0.
  void broadcast(std::span<float> values) const;
  void broadcast(std::span<double> values) const;
  // Throws on every process unless all have the same `description` of `what`.
  void check_alike(std::string_view description, const char* what) const;

  // A burst of steps calls agree() once, and then sums each gradient with no agreement, so nothing
  // may throw between. If try_sum returns false, call fail_exchange().
  void agree() const;
  [[nodiscard]] bool try_sum(std::span<float> values) const noexcept;
  [[nodiscard]] bool try_sum(std::span<double> values) const noexcept;

 private:
  static void begin_phase();
  void announce_failure() const;
  void find_failure(const char* own) const;
  template <class Real>
  bool exchange(std::span<Real> values, mlp_reduction reduction) const noexcept;
  template <class Real>
  void broadcast_reals(std::span<Real> values) const;

  Index rank_ = 0;
  Index size_ = 1;
  mlp_reduce_callback reduce_ = nullptr;
  void* user_ = nullptr;
};

[[noreturn]] void fail_exchange();

}  // namespace mlp::train
