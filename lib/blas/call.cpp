#include <pthread.h>
#include <sched.h>

#include <array>
#include <atomic>

#include "blas/blas.hpp"
#include "blas/library.hpp"

namespace mlp::blas {
namespace {

// A caller holds one slot. A thread returns to the slot that it had last, so that threads share no
// cache line unless they outnumber the slots.
struct alignas(128) Slot {
  std::atomic<bool> taken{false};
  std::atomic<std::int64_t> gemm_calls{0};

  bool try_take() {
    return !taken.load(std::memory_order_relaxed) &&
           !taken.exchange(true, std::memory_order_acquire);
  }
  void release() { taken.store(false, std::memory_order_release); }
};
std::array<Slot, kMostCallers> slots;

Index take_slot() {
  thread_local Index slot = 0;
  while (!slots[slot].try_take()) {
    slot = (slot + 1) % library().most_callers;
    if (slot == 0) sched_yield();
  }
  return slot;
}

// A fork waits until no thread is inside OpenBLAS, whose locks would stay held in the child.
void take_all() {
  for (Index slot = 0; slot < library().most_callers; ++slot) {
    while (!slots[slot].try_take()) sched_yield();
  }
}
void release_all() {
  for (Index slot = 0; slot < library().most_callers; ++slot) slots[slot].release();
}
[[maybe_unused]] const int fork_watch = pthread_atfork(take_all, release_all, release_all);

}  // namespace

// The OpenMP build takes its thread count from the calling task, and hangs if OpenMP then grants
// fewer threads.
Call::Call() : slot_(take_slot()) {
  if (library().threading == Threading::openmp) openmp_threads_ = library().thread_count.get();
  if (openmp_threads_ != 1) library().thread_count.set(1);
}

Call::~Call() {
  if (openmp_threads_ != 1) library().thread_count.set(openmp_threads_);
  slots[slot_].release();
}

void Call::count_gemm() const { slots[slot_].gemm_calls.fetch_add(1, std::memory_order_relaxed); }

std::int64_t gemm_calls() {
  std::int64_t calls = 0;
  for (const Slot& slot : slots) calls += slot.gemm_calls.load(std::memory_order_relaxed);
  return calls;
}

}  // namespace mlp::blas
