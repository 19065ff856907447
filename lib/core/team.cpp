#include "core/team.hpp"

#include <mlp/base.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>

#include "core/float_mode.hpp"

namespace mlp {
namespace {

// libgomp's pool does not survive a fork: a child that asks for a second thread waits forever.
std::atomic<bool> forked{false};
[[maybe_unused]] const int fork_watch = pthread_atfork(nullptr, nullptr, [] { forked = true; });

// OpenBLAS's OpenMP build takes its thread count from the calling task. Asking it for more than
// OpenMP then grants makes it hang.
class SerialBlas {
 public:
  SerialBlas() { omp_set_num_threads(1); }
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
  ~SerialBlas() { omp_set_num_threads(previous_); }

 private:
  int previous_ = omp_get_max_threads();
};

void pause() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

}  // namespace

Index thread_limit(Index requested) {
  if (requested > 0) return requested;
  if (omp_get_active_level() >= omp_get_max_active_levels()) return 1;
  return std::min<Index>({omp_get_max_threads(), omp_get_thread_limit(), MLP_MAX_THREADS});
}

void Barrier::wait(int threads) {
  const unsigned round = round_.load(std::memory_order_acquire);
  if (arrived_.fetch_add(1, std::memory_order_acq_rel) == threads - 1) {
    arrived_.store(0, std::memory_order_relaxed);
    round_.store(round + 1, std::memory_order_release);
    return;
  }
  constexpr int kSpins = 128;  // a few microseconds: as long as a switch of threads takes
  for (int spins = 0; round_.load(std::memory_order_acquire) == round;) {
    if (spins < kSpins) {
      ++spins;
      pause();
    } else {
      sched_yield();
    }
  }
}

void run_team(Index shares, void (*job)(const void*, const Member&), const void* context) {
  Barrier barrier;
  const auto work = [&](int index, int threads) {
    const SerialBlas serial_blas;
    const KernelFloatMode float_mode;
    const Member member(index, threads, shares, barrier);
    job(context, member);
    // OpenMP's own closing barrier would spin for milliseconds on a shared core.
    member.wait_for_all();
  };
  if (shares == 1 || forked) {
    work(0, 1);
    return;
  }
#pragma omp parallel num_threads(static_cast <int>(shares))
  work(omp_get_thread_num(), omp_get_num_threads());
}

}  // namespace mlp
