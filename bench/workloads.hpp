// Networks with rows to run them on, and what all benchmarks report.
#pragma once

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <functional>
#include <map>
#include <vector>

#include "client/client.hpp"
#include "client/synthetic.hpp"

namespace mlp::bench {

using client::check;
using client::make;
using client::Settings;

struct Workload {
  std::vector<std::int64_t> layers;
  Settings settings;
  std::int64_t rows = 0;
  std::string images = {};  // the environment variable that names a folder of IDX files; or none

  [[nodiscard]] bool is_available() const;
  // The images of `part`, "train" or "t10k", or else synthetic rows. They are kept for the next
  // call.
  [[nodiscard]] const mlp_dataset* data(const std::string& part = "train") const;
  // The first `count` rows as floats in the network's units.
  [[nodiscard]] std::vector<float> features(std::int64_t count,
                                            const std::string& part = "train") const;
  // Untrained, and set to train for the given epochs on every row; `more` settings win.
  [[nodiscard]] client::Model model(Settings more = {}) const;
};

// Those of workloads.json.
const std::map<std::string, Workload>& headline_workloads();

// Registers a benchmark that reports its best and worst repetitions too.
benchmark::internal::Benchmark* add(const std::string& name,
                                    const std::function<void(benchmark::State&)>& run);

// Sets samples/s, GFLOP/s and the share of an FMA peak that is measured on the spot.
void report(benchmark::State& state, double samples, double flops_per_sample, int threads);

// 1, 2, 4, ... up to the default count.
std::vector<int> thread_counts();

void add_training(const std::string& name, const Workload& workload, const Settings& settings,
                  int threads);
void add_headline_training();
void add_latency();
void add_calls();
void add_networks();
// FANN on the same work as libmlp's benchmarks of that name.
void add_fann_row(const std::string& name, const Workload& workload, bool trains);

}  // namespace mlp::bench
