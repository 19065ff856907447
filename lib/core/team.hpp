// The threads of one parallel job.
#pragma once

#include <atomic>
#include <chrono>

#include "core/index.hpp"

namespace mlp {

// `requested` if that is not 0; else OpenMP's default within any quota on CPU time, or 1 inside a
// host's parallel region.
Index thread_limit(Index requested);

// For a thread that libmlp has just started. Under OMP_PROC_BIND it inherits its parent's one
// place, and this gives it OpenMP's other places instead.
void leave_parents_place();

using Duration = std::chrono::steady_clock::duration;

// Spins briefly and then yields, so that it is quick on free cores and cheap on shared ones.
class Barrier {
 public:
  // Returns how long it yielded for.
  Duration wait(int threads);

 private:
  alignas(128) std::atomic<int> arrived_{0};
  alignas(128) std::atomic<unsigned> round_{0};
};

// One thread of a team. Work is planned in shares and dealt over however many threads OpenMP
// grants, so the result never depends on that number.
class Member {
 public:
  Member(int index, int threads, Index shares, Barrier& barrier)
      : index_(index), threads_(threads), shares_(shares), barrier_(barrier) {}

  // The leader is the thread that started the job.
  [[nodiscard]] bool leads() const { return index_ == 0; }
  [[nodiscard]] Index first_share() const { return index_; }

  template <class Work>
  void for_each_share(Work&& work) const {
    for (Index share = index_; share < shares_; share += threads_) work(share);
  }

  void wait_for_all() const {
    if (threads_ > 1) idle_ += barrier_.wait(threads_);
  }
  [[nodiscard]] Duration idle() const { return idle_; }

 private:
  int index_;
  int threads_;
  Index shares_;
  Barrier& barrier_;
  mutable Duration idle_{};
};

// Makes this thread's next job ask for its team, even if its last ones found the cores crowded.
void insist_on_team();

void run_team(Index shares, void (*job)(const void*, const Member&), const void* context);

// Runs job(member) on at most `shares` threads; it must not throw. Meanwhile denormals are flushed
// to zero and no floating-point exception traps. The host's own settings are back afterwards.
template <class Job>
void run_team(Index shares, const Job& job) {
  run_team(
      shares,
      [](const void* context, const Member& member) {
        (*static_cast<const Job*>(context))(member);
      },
      &job);
}

}  // namespace mlp
