// One row at a time, and prediction in bulk.
#include "workloads.hpp"

namespace mlp::bench {
namespace {

// Untrained and without scaling, like the peers' networks.
void add_prediction(const std::string& name, const Workload& workload, std::int64_t rows,
                    int threads) {
  if (!workload.is_available()) return;
  add(name, [=](benchmark::State& state) {
    const client::Model model = workload.model();
    const std::int64_t inputs = workload.layers.front();
    const std::int64_t outputs = workload.layers.back();
    const std::int64_t variety = rows == 1 ? 256 : 1;
    const std::vector<float> x = workload.features(rows * variety, "t10k");
    std::vector<float> y(rows * outputs);
    std::int64_t calls = 0;
    while (state.KeepRunning()) {
      const float* const from = &x[(calls++ & (variety - 1)) * inputs];
      check(rows == 1 ? mlp_predict(model.get(), 1, from, inputs, y.data(), outputs)
                      : mlp_predict_ex(model.get(), rows, MLP_FLOAT32, from, inputs, inputs,
                                       MLP_FLOAT32, y.data(), outputs, outputs, threads));
    }
    report(state, static_cast<double>(calls * rows), client::forward_flops(workload.layers),
           threads);
  })->UseRealTime();
}

void add_steps(const std::string& name, const Workload& workload) {
  add(name, [=](benchmark::State& state) {
    const client::Model model = workload.model({{"threads", "1"}});
    const auto trainer = make<client::Trainer>(mlp_trainer_create, model.get(), nullptr);
    const std::int64_t inputs = workload.layers.front();
    const std::int64_t outputs = workload.layers.back();
    const client::SyntheticRows rows(workload.rows, inputs, outputs, false);
    std::int64_t row = 0;
    while (state.KeepRunning()) {
      check(mlp_trainer_step_targets(trainer.get(), MLP_FLOAT32, 1, &rows.x[row * inputs], inputs,
                                     &rows.y[row * outputs], outputs, nullptr));
      row = row + 1 == workload.rows ? 0 : row + 1;
    }
    report(state, static_cast<double>(state.iterations()), client::training_flops(workload.layers),
           1);
  })->UseRealTime();
}

// What FANN does too: squared error and plain descent after every row, on dense inputs.
Workload per_sample(std::vector<std::int64_t> layers, const std::string& activation,
                    std::int64_t rows) {
  return {std::move(layers),
          {{"activation", activation},
           {"output_activation", activation == "sigmoid" ? activation : "identity"},
           {"loss", "half_sse"},
           {"optimizer", "sgd"},
           {"lr", "0.001"},
           {"batch", "1"},
           {"order", "sequential"}},
          rows};
}

}  // namespace

void add_latency() {
  const std::map<std::string, Workload> networks{
      {"4-10-3", per_sample({4, 10, 3}, "sigmoid", 16384)},
      {"16-64-64-64-4", per_sample({16, 64, 64, 64, 4}, "tanh", 4096)},
      {"784-256-10", per_sample({784, 256, 10}, "sigmoid", 512)}};
  for (const auto& [name, workload] : networks) {
    add_prediction("predict_row/" + name + "/libmlp", workload, 1, 1);
    add_training("train_row/" + name + "/libmlp", workload, {}, 1);
    add_steps("train_row/" + name + "/libmlp_step", workload);
#ifdef MLP_WITH_FANN
    add_fann_row("predict_row/" + name + "/fann", workload, false);
    add_fann_row("train_row/" + name + "/fann", workload, true);
#endif
  }
  for (const int threads : thread_counts()) {
    add_prediction(fmt::format("predict/surrogate/threads:{}", threads),
                   headline_workloads().at("surrogate"), 4096, threads);
    add_prediction(fmt::format("predict/mnist/threads:{}", threads),
                   headline_workloads().at("mnist"), 10000, threads);
  }
}

}  // namespace mlp::bench
