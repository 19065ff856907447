#include "core/team.hpp"

#include <mlp/base.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <vector>

#include "core/control_group.hpp"
#include "core/float_mode.hpp"

namespace mlp {
namespace {

// libgomp's pool does not survive a fork: a child that asks for a second thread waits forever.
std::atomic<bool> forked{false};
[[maybe_unused]] const int fork_watch = pthread_atfork(nullptr, nullptr, [] { forked = true; });

const Index online_cores = sysconf(_SC_NPROCESSORS_ONLN);

// OpenMP's default ignores a quota on CPU time, under which more threads only stall each other.
Index quota_cores() {
  static const Index cores =
      std::getenv("OMP_NUM_THREADS") == nullptr ? ControlGroups().cores() : Index{MLP_MAX_THREADS};
  return cores;
}

using Clock = std::chrono::steady_clock;

// On cores that other processes use too, a team can wait a scheduler's time slice for one member,
// which dwarfs a short job. After two jobs that the leader would have finished sooner alone, it
// does work alone for a while, longer each time in a row. The shares stay the same, and so do
// results.
class Backoff {
 public:
  [[nodiscard]] bool is_due() const { return Clock::now() < until_; }

  void record(Duration lost) {
    using namespace std::chrono_literals;
    if (lost >= 500us) until_ = Clock::now() + pause_;
    pause_ = lost < 500us ? pause_ / 2 : std::min<Duration>(1s, 4 * (pause_ + lost));
  }

 private:
  Clock::time_point until_;
  Duration pause_{};
};

thread_local Backoff backoff;

// Linux often starts or wakes a thread on its waker's core, and takes tens of milliseconds to move
// it to an idle one. Barring that core for a moment moves it at once. A thread that the host or a
// launcher has bound to some of the cores is left where it is.
void leave_core(int core) {
  cpu_set_t allowed;
  if (core < 0 || core != sched_getcpu() || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  if (omp_get_proc_bind() != omp_proc_bind_false || CPU_COUNT(&allowed) < online_cores) return;
  cpu_set_t others = allowed;
  CPU_CLR(core, &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0)
    sched_setaffinity(0, sizeof allowed, &allowed);
}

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
  return std::min<Index>(
      {omp_get_max_threads(), omp_get_thread_limit(), quota_cores(), MLP_MAX_THREADS});
}

void leave_parents_place() {
  cpu_set_t inherited;
  if (sched_getaffinity(0, sizeof inherited, &inherited) != 0) return;
  cpu_set_t others;
  CPU_ZERO(&others);
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> cores(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cores.data());
    for (const int core : cores) {
      if (CPU_ISSET(core, &inherited) == 0) CPU_SET(core, &others);
    }
  }
  if (CPU_COUNT(&others) > 0) sched_setaffinity(0, sizeof others, &others);
}

void insist_on_team() { backoff = {}; }

Duration Barrier::wait(int threads) {
  const unsigned round = round_.load(std::memory_order_acquire);
  if (arrived_.fetch_add(1, std::memory_order_acq_rel) == threads - 1) {
    arrived_.store(0, std::memory_order_relaxed);
    round_.store(round + 1, std::memory_order_release);
    return {};
  }
  constexpr int kSpins = 256;  // a few microseconds: as long as a switch of threads takes
  for (int spin = 0; spin < kSpins; ++spin) {
    if (round_.load(std::memory_order_acquire) != round) return {};
    pause();
  }
  const Clock::time_point start = Clock::now();
  while (round_.load(std::memory_order_acquire) == round) sched_yield();
  return Clock::now() - start;
}

void run_team(Index shares, void (*job)(const void*, const Member&), const void* context) {
  Barrier barrier;
  const auto work = [&](const Member& member) {
    const KernelFloatMode float_mode;
    job(context, member);
    // OpenMP's own closing barrier would spin for milliseconds on a shared core.
    member.wait_for_all();
  };
  if (shares == 1 || forked || backoff.is_due()) return work(Member(0, 1, shares, barrier));

  const Clock::time_point start = Clock::now();
  const int leaders_core = sched_getcpu();
  Duration alone{};
#pragma omp parallel num_threads(static_cast <int>(shares))
  {
    const Member member(omp_get_thread_num(), omp_get_num_threads(), shares, barrier);
    if (!member.leads()) leave_core(leaders_core);
    const Clock::time_point began = Clock::now();
    work(member);
    if (member.leads()) alone = (Clock::now() - began - member.idle()) * omp_get_num_threads();
  }
  backoff.record(Clock::now() - start - alone);
}

}  // namespace mlp
