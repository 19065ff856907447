#include "kernels/machine.hpp"

#include <unistd.h>

#include <chrono>

#include "core/team.hpp"
#include "formulas/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/machine.cpp"
#include <hwy/foreach_target.h>

#include "formulas/math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::inline MLP_REAL::HWY_NAMESPACE {

const char* target_name() { return hwy::TargetName(HWY_TARGET); }
Index target_lanes() { return kLanes; }

// Runs `rounds` rounds of FMAs from `seed`, which it then overwrites, and returns their FLOPs.
Index run_fma_chains(Index rounds, volatile float& seed) {
  constexpr int kChains = 12;  // more than the latency times the pipes of any current core
  const Vec factor = all(seed);
  Vec chains[kChains];
  for (int chain = 0; chain < kChains; ++chain) chains[chain] = all(static_cast<float>(chain));
  for (Index round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (Vec& chain : chains) chain = hn::MulAdd(chain, factor, factor);
  }
  Vec total = zero();
  for (const Vec& chain : chains) total += chain;
  seed = sum_of(total);
  return 2 * rounds * kChains * kLanes;
}

}  // namespace mlp::inline MLP_REAL::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mlp {

HWY_EXPORT(target_name);
HWY_EXPORT(target_lanes);
HWY_EXPORT(run_fma_chains);

const char* kernels::simd_name() { return HWY_DYNAMIC_DISPATCH(target_name)(); }
Index kernels::simd_lanes() { return HWY_DYNAMIC_DISPATCH(target_lanes)(); }

Index kernels::l2_cache_bytes() {
  constexpr Index kUsual = Index{1} << 20U;  // where the system does not say
  static const Index bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
  return bytes > 0 ? bytes : kUsual;
}

double kernels::measure_peak_gflops(Index threads) {
  constexpr int kTrials = 10;
  constexpr Index kRounds = 3'000'000;  // about 5 ms
  double best = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::atomic<Index> operations{0};
    insist_on_team();
    const auto start = std::chrono::steady_clock::now();
    run_team(threads, [&](const Member& member) {
      member.for_each_share([&](Index /*share*/) {
        volatile float seed = 0.5F;
        operations += HWY_DYNAMIC_DISPATCH(run_fma_chains)(kRounds, seed);
      });
    });
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    best = std::max(best, static_cast<double>(operations) / time.count());
  }
  return best;
}

}  // namespace mlp
#endif
