#include "train/group.hpp"

#include <array>
#include <cstring>

#include "core/error.hpp"

namespace mlp::train {
namespace {

// Whether this thread's latest agreement found a failure, or could not take place. The others are
// then leaving too, and the enclosing phases must not wait for them again.
thread_local bool failure_is_known = false;

}  // namespace

void fail_exchange() {
  failure_is_known = true;
  fail(MLP_ERROR_GROUP, "an exchange with the other processes failed");
}

Group::Group(Index rank, Index size, mlp_reduce_callback callback, void* user)
    : rank_(rank), size_(size), reduce_(callback), user_(user) {
  if (rank < 0 || rank >= size)
    fail(MLP_ERROR_ARGUMENT, "there is no rank ", rank, " in a group of ", size);
}

template <class Real>
bool Group::exchange(std::span<Real> values, mlp_reduction reduction) const noexcept {
  constexpr mlp_type kType = std::is_same_v<Real, float> ? MLP_FLOAT32 : MLP_FLOAT64;
  return size_ == 1 || values.empty() ||
         reduce_(user_, values.data(), std::ssize(values), kType, reduction) == 0;
}

// One agreement. `own` is the message of this process's failure, or null if it has none.
void Group::find_failure(const char* own) const {
  auto mark = static_cast<double>(own != nullptr ? size_ - rank_ : 0);
  if (!exchange(std::span(&mark, 1), MLP_MAX)) fail_exchange();
  failure_is_known = mark > 0;
  if (!failure_is_known) return;

  // Everyone gets the first such process's message, since often only rank 0 prints.
  const Index first_failed = size_ - static_cast<Index>(mark);
  std::array<double, 1024> letters{};
  if (own != nullptr && rank_ == first_failed)
    std::copy_n(own, strnlen(own, letters.size() - 1), letters.begin());
  if (!try_sum(letters)) fail_exchange();
  if (own != nullptr) return;
  std::string message;
  for (std::size_t i = 0; letters[i] != 0; ++i) message += static_cast<char>(letters[i]);
  fail(MLP_ERROR_GROUP, "rank ", first_failed, ": ", message);
}

void Group::begin_phase() { failure_is_known = false; }

void Group::agree() const {
  if (size_ > 1) find_failure(nullptr);
}

// It allocates nothing, since the failure may be a want of memory.
void Group::announce_failure() const {
  if (failure_is_known) return;
  try {
    throw;
  } catch (const std::bad_alloc&) {
    find_failure("out of memory");
  } catch (const std::exception& error) {
    find_failure(error.what());
  } catch (...) {
    find_failure("a callback threw an exception");
  }
}

bool Group::try_sum(std::span<float> values) const noexcept { return exchange(values, MLP_SUM); }
bool Group::try_sum(std::span<double> values) const noexcept { return exchange(values, MLP_SUM); }

void Group::reduce(std::span<double> values, mlp_reduction reduction) const {
  agree();
  if (!exchange(values, reduction)) fail_exchange();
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

template <class Real>
void Group::broadcast_reals(std::span<Real> values) const {
  agree();
  if (rank_ != 0) std::ranges::fill(values, Real{0});
  if (!try_sum(values)) fail_exchange();
}
void Group::broadcast(std::span<float> values) const { broadcast_reals(values); }
void Group::broadcast(std::span<double> values) const { broadcast_reals(values); }

void Group::check_alike(std::string_view description, const char* what) const {
  const auto hash = static_cast<double>(std::hash<std::string_view>()(description) >> 12U);
  std::array extremes{hash, -hash};
  reduce(extremes, MLP_MAX);
  if (extremes[0] != -extremes[1])
    fail(MLP_ERROR_ARGUMENT, "the processes of the group differ in ", what);
}

}  // namespace mlp::train
