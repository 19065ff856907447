#include "train/group.hpp"

#include <array>
#include <optional>

#include "core/error.hpp"

namespace mlp::train {

void fail_exchange() { fail(MLP_ERROR_GROUP, "an exchange with the other processes failed"); }

bool Group::try_sum(std::span<float> values) const noexcept {
  return size_ == 1 || reduce_(user_, values.data(), std::ssize(values), MLP_FLOAT32, MLP_SUM) == 0;
}

void Group::reduce(std::span<double> values, mlp_reduction reduction) const {
  if (size_ == 1 || values.empty()) return;
  if (reduce_(user_, values.data(), std::ssize(values), MLP_FLOAT64, reduction) != 0)
    fail_exchange();
}

double Group::sum(double value) const {
  reduce({&value, 1}, MLP_SUM);
  return value;
}

Index Group::sum(Index value) const { return static_cast<Index>(sum(static_cast<double>(value))); }

Index Group::max(Index value) const {
  auto largest = static_cast<double>(value);
  reduce({&largest, 1}, MLP_MAX);
  return static_cast<Index>(largest);
}

void Group::broadcast(std::span<float> values) const {
  if (rank_ != 0) std::fill(values.begin(), values.end(), 0.0F);
  if (!try_sum(values)) fail_exchange();
}

void Group::check_alike(std::string_view description, const char* what) const {
  const auto hash = static_cast<double>(std::hash<std::string_view>()(description) >> 12U);
  std::array extremes{hash, -hash};
  reduce(extremes, MLP_MAX);
  if (extremes[0] != -extremes[1])
    fail(MLP_ERROR_ARGUMENT, "the processes of the group differ in ", what);
}

void Group::together(const std::function<void()>& work) const {
  if (size_ == 1) return work();
  std::optional<Error> own;
  try {
    work();
  } catch (...) {
    own = current_error();
  }
  const Index first_failed = size_ - max(own ? size_ - rank_ : 0);
  if (first_failed == size_) return;

  // Everyone gets that process's message, since often only rank 0 prints.
  std::array<float, 1024> letters{};
  if (rank_ == first_failed) {
    const std::string_view message = own->what();
    std::copy_n(message.begin(), std::min(message.size(), letters.size() - 1), letters.begin());
  }
  if (!try_sum(letters)) fail_exchange();
  if (own) fail(own->status(), "rank ", rank_, ": ", own->what());
  std::string message;
  for (std::size_t i = 0; letters[i] != 0; ++i) message += static_cast<char>(letters[i]);
  fail(MLP_ERROR_GROUP, "rank ", first_failed, ": ", message);
}

}  // namespace mlp::train
