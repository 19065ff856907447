// The processes that train one model together. A lone process is a group of one.
#pragma once

#include <mlp/train.h>

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "core/index.hpp"

namespace mlp::train {

class Group {
 public:
  Group() = default;
  Group(Index rank, Index size, mlp_reduce_callback callback, void* user)
      : rank_(rank), size_(size), reduce_(callback), user_(user) {}

  [[nodiscard]] Index rank() const { return rank_; }
  [[nodiscard]] Index size() const { return size_; }

  // Every process must make the same calls, in the same order.
  [[nodiscard]] bool try_sum(std::span<float> values) const noexcept;
  void reduce(std::span<double> values, mlp_reduction reduction) const;
  [[nodiscard]] double sum(double value) const;
  [[nodiscard]] Index sum(Index value) const;
  [[nodiscard]] Index max(Index value) const;
  // Gives everyone the values of rank 0.
  void broadcast(std::span<float> values) const;
  // Throws on every process unless all have the same `description` of `what`.
  void check_alike(std::string_view description, const char* what) const;

  // Runs work that involves no other process. If it throws anywhere, this throws everywhere, so
  // that nobody is left waiting.
  void together(const std::function<void()>& work) const;

 private:
  Index rank_ = 0;
  Index size_ = 1;
  mlp_reduce_callback reduce_ = nullptr;
  void* user_ = nullptr;
};

[[noreturn]] void fail_exchange();

}  // namespace mlp::train
