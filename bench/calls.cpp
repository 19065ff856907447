// Every other family of calls, on one thread, for a small and a large network. The share of the
// peak says what the FLOP count allows.
#include <omp.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "workloads.hpp"

namespace mlp::bench {
namespace {

// A trained model and room for any call's results.
struct Bench {
  Bench(const Workload& workload, std::int64_t row_count)
      : rows(row_count),
        inputs(workload.layers.front()),
        outputs(workload.layers.back()),
        batch(rows, inputs, outputs, false),
        model(workload.model({{"scale", "standard"}, {"threads", "1"}, {"epochs", "1"}})),
        trainer(make<client::Trainer>(mlp_trainer_create, model.get(), nullptr)),
        row_weights(rows, 0.5F),
        doubles(batch.x.begin(), batch.x.end()),
        results(std::max(rows * inputs * outputs, mlp_model_parameters(model.get()))),
        double_results(rows * outputs) {
    check(mlp_trainer_fit(trainer.get(), batch.dataset.get(), nullptr));
  }

  std::int64_t rows, inputs, outputs;
  client::SyntheticRows batch;
  client::Model model;
  client::Trainer trainer;
  std::vector<float> row_weights;
  std::vector<double> doubles;
  std::vector<float> results;
  std::vector<double> double_results;
};

struct Call {
  const char* name;
  double passes;  // through the weights, for each row; 0 for as many as a Jacobian needs
  mlp_status (*run)(Bench&);
};

const std::array kCalls{
    Call{"predict", 1,
         [](Bench& b) {
           return mlp_predict(b.model.get(), b.rows, b.batch.x.data(), b.inputs, b.results.data(),
                              b.outputs);
         }},
    Call{"predict_f64", 1,
         [](Bench& b) {
           return mlp_predict_f64(b.model.get(), b.rows, b.doubles.data(), b.inputs,
                                  b.double_results.data(), b.outputs);
         }},
    Call{"jacobian", 0,
         [](Bench& b) {
           return mlp_jacobian(b.model.get(), b.rows, b.batch.x.data(), b.inputs, nullptr,
                               b.outputs, b.results.data());
         }},
    Call{"vjp", 2,
         [](Bench& b) {
           return mlp_vjp(b.model.get(), b.rows, b.batch.x.data(), b.inputs, b.batch.y.data(),
                          nullptr, b.outputs, b.results.data());
         }},
    Call{
        "step", 3,
        [](Bench& b) { return mlp_trainer_step(b.trainer.get(), b.batch.dataset.get(), nullptr); }},
    Call{"weighted_step", 3,
         [](Bench& b) {
           check(mlp_dataset_set_weights(b.batch.dataset.get(), MLP_FLOAT32, b.row_weights.data()));
           return mlp_trainer_step(b.trainer.get(), b.batch.dataset.get(), nullptr);
         }},
    Call{"gradient", 3,
         [](Bench& b) {
           return mlp_trainer_gradient(b.trainer.get(), b.batch.dataset.get(), nullptr,
                                       b.results.data(), mlp_model_parameters(b.model.get()));
         }},
    Call{"evaluate", 1, [](Bench& b) {
           make<client::Metrics>(mlp_evaluate, b.model.get(), b.batch.dataset.get(), 0);
           return MLP_OK;
         }}};

void add_call(const std::string& name, const Workload& workload, std::int64_t rows,
              const Call& call) {
  add(name, [=](benchmark::State& state) {
    Bench bench(workload, rows);
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    while (state.KeepRunning()) check(call.run(bench));
    omp_set_num_threads(threads);
    const double passes = call.passes > 0 ? call.passes : static_cast<double>(1 + bench.outputs);
    report(state, static_cast<double>(state.iterations() * rows),
           passes * client::forward_flops(workload.layers), 1);
  })->UseRealTime();
}

// All of a one-epoch fit: the checks, the split, the scaling and the validation too.
void add_whole_fit(const std::string& name, const Workload& workload) {
  add(name, [=](benchmark::State& state) {
    while (state.KeepRunning()) {
      const client::Model model = workload.model(
          {{"scale", "standard"}, {"validation", "0.1"}, {"epochs", "1"}, {"threads", "1"}});
      check(mlp_trainer_fit(make<client::Trainer>(mlp_trainer_create, model.get(), nullptr).get(),
                            workload.data(), nullptr));
    }
    report(state, static_cast<double>(state.iterations() * workload.rows),
           client::training_flops(workload.layers), 1);
  })->UseRealTime();
}

void add_parameters(const std::string& name, const Workload& workload) {
  add("call/get_and_set_parameters/" + name, [=](benchmark::State& state) {
    Bench bench(workload, 1);
    const std::int64_t count = mlp_model_parameters(bench.model.get());
    while (state.KeepRunning()) {
      check(mlp_model_get_parameters(bench.model.get(), bench.results.data(), count));
      check(mlp_model_set_parameters(bench.model.get(), bench.results.data(), count));
    }
    state.SetBytesProcessed(2 * state.iterations() * count * std::int64_t{sizeof(float)});
  })->UseRealTime();
}

void add_files(const std::string& name, const Workload& workload) {
  for (const bool saves : {true, false}) {
    add(fmt::format("call/{}/{}", saves ? "save" : "load", name), [=](benchmark::State& state) {
      const Bench bench(workload, 16);
      const std::string path =
          std::filesystem::temp_directory_path() / fmt::format("mlp-bench-{}.h5", getpid());
      check(mlp_model_save(bench.model.get(), path.c_str()));
      while (state.KeepRunning()) {
        saves ? void(check(mlp_model_save(bench.model.get(), path.c_str())))
              : void(make<client::Model>(mlp_model_load, path.c_str()));
      }
      state.SetBytesProcessed(state.iterations() *
                              static_cast<std::int64_t>(std::filesystem::file_size(path)));
      std::filesystem::remove(path);
    })->UseRealTime();
  }
}

}  // namespace

void add_calls() {
  const Settings settings{
      {"activation", "silu"}, {"loss", "mse"}, {"lr", "1e-4"}, {"batch", "128"}};
  for (const auto& [name, workload] :
       std::map<std::string, Workload>{{"9-48-48-3", {{9, 48, 48, 3}, settings, 50000}},
                                       {"200-600-600-12", {{200, 600, 600, 12}, settings, 5000}}}) {
    for (const Call& call : kCalls) {
      for (const int rows : {1, 1000})
        add_call(fmt::format("call/{}/{}/rows:{}", call.name, name, rows), workload, rows, call);
    }
    add_whole_fit("call/whole_fit/" + name, workload);
    add_training("call/adam/" + name, workload, {}, 1);
    add_training("call/dropout/" + name, workload, {{"dropout", "0.2"}}, 1);
    add_training("call/clip/" + name, workload, {{"clip", "1"}}, 1);
    add_training("call/lbfgs/" + name, workload, {{"optimizer", "lbfgs"}, {"epochs", "12"}}, 1);
    add_parameters(name, workload);
    add_files(name, workload);
  }
}

}  // namespace mlp::bench
