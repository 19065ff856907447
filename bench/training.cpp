// Whole epochs of the headline workloads, shuffle and gather included.

#include "workloads.hpp"

namespace mlp::bench {

void add_training(const std::string& name, const Workload& workload, const Settings& settings,
                  int threads) {
  if (!workload.is_available()) return;
  add(name,
      [=](benchmark::State& state) {
        Settings all = settings;
        all["threads"] = std::to_string(threads);
        const client::Model model = workload.model(all);
        const auto trainer = make<client::Trainer>(mlp_trainer_create, model.get(), nullptr);
        double samples = 0;
        while (state.KeepRunning()) {
          check(mlp_trainer_fit(trainer.get(), workload.data(), nullptr));
          state.SetIterationTime(mlp_trainer_statistic(trainer.get(), "seconds"));
          samples += mlp_trainer_statistic(trainer.get(), "samples");
        }
        report(state, samples, client::training_flops(workload.layers), threads);
      })
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

std::vector<int> thread_counts() {
  std::vector<int> counts{1};
  const int most = std::stoi(mlp_system_info("threads"));
  while (counts.back() < most) counts.push_back(std::min(2 * counts.back(), most));
  return counts;
}

void add_headline_training() {
  for (const auto& [name, workload] : headline_workloads()) {
    for (const char* engine : {"auto", "blas"}) {
      for (const int threads : thread_counts()) {
        add_training(fmt::format("train/{}/{}/threads:{}", name, engine, threads), workload,
                     {{"engine", engine}}, threads);
      }
    }
  }
}

}  // namespace mlp::bench
