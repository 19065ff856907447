#include <array>
#include <functional>

#include "client/synthetic.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "describe.hpp"
#include "json.hpp"
#include "progress.hpp"
#include "table/cell.hpp"
#include "training_options.hpp"

namespace mlp::app {
namespace {

using table::Index;

// The options that change the work of a step.
constexpr std::array kPassedOn{"activation", "residual", "layer-norm", "precision", "loss",
                               "optimizer",  "momentum", "dropout",    "engine"};

std::vector<Index> numbers(const Arguments& arguments, const std::string& flag,
                           const std::string& usual, Index highest) {
  const std::string list = arguments.has(flag) ? arguments.text(flag) : usual;
  std::vector<Index> values;
  for (std::size_t begin = 0; begin <= list.size();) {
    const std::size_t end = std::min(list.find(',', begin), list.size());
    const auto value =
        table::parse_number(table::trimmed(std::string_view(list).substr(begin, end - begin)));
    if (!value || *value < 1 || *value > static_cast<double>(highest) ||
        *value != std::floor(*value)) {
      fail(MLP_ERROR_ARGUMENT, "{} takes whole numbers from 1 to {}, not '{}'", flag, highest,
           list);
    }
    values.push_back(static_cast<Index>(*value));
    begin = end + 1;
  }
  return values;
}

// The best of the rates that `measure` returns in a fifth of a second, and in two tries at least.
double best_rate(const std::function<double()>& measure) {
  const Clock::time_point start = Clock::now();
  double best = measure();
  do {
    best = std::max(best, measure());
  } while (seconds_since(start) < 0.2);
  return best;
}

struct Speed {
  double samples_per_second = 0;
  double flops_per_sample = 0;
  double peak_gflops = 0;
  Index batch = 0;

  [[nodiscard]] double gflops() const { return samples_per_second * flops_per_sample / 1e9; }
  [[nodiscard]] double latency() const { return static_cast<double>(batch) / samples_per_second; }

  [[nodiscard]] Json json() const {
    return Json()
        .set("samples_per_second", samples_per_second)
        .set("latency_seconds", latency())
        .set("gflops", gflops())
        .set("share_of_peak", gflops() / peak_gflops);
  }
  [[nodiscard]] std::vector<std::string> cells(const char* job, Index threads) const {
    return {job,
            std::to_string(batch),
            std::to_string(threads),
            fmt::format("{:.0f}", samples_per_second),
            fmt::format("{:.2f}", 1e6 * latency()),
            fmt::format("{:.1f}", gflops()),
            fmt::format("{:.0f}%", 100 * gflops() / peak_gflops)};
  }
};

struct Trial {
  Speed training;
  Speed prediction;
  std::string plan;
  std::string network;
};

Trial run_trial(const std::vector<Index>& widths, client::Settings settings, Index batch,
                int threads) {
  const Index inputs = widths.front();
  const Index outputs = widths.back();
  // The rate is too small to diverge, whatever the shape.
  settings.insert({{"hidden", client::hidden_option(widths)},
                   {"batch", std::to_string(batch)},
                   {"threads", std::to_string(threads)},
                   {"lr", "1e-5"},
                   {"epochs", "1"},
                   {"validation", "0"},
                   {"patience", "0"}});
  const auto model =
      make<client::Model>(mlp_model_create, inputs, outputs, client::options(settings).get());
  const auto trainer = make<client::Trainer>(mlp_trainer_create, model.get(), nullptr);

  // An epoch of some tens of milliseconds, in at most about 100 MB.
  const double flops = client::training_flops(widths);
  const double wanted = std::min({4e9 / flops, 2e5, 2.5e7 / static_cast<double>(inputs + outputs)});
  const Index steps = std::max<Index>(1, static_cast<Index>(wanted) / (batch + 8));
  if (static_cast<double>(batch) * static_cast<double>(inputs + outputs) > 1e9) {
    fail(MLP_ERROR_ARGUMENT, "a batch of {} rows of this network would take more than 4 GB", batch);
  }
  const bool multiclass = mlp_model_classes(model.get()) == outputs;
  client::SyntheticRows rows(steps * batch, inputs, outputs, multiclass);
  for (float& target : rows.y) target = std::abs(target);  // fit for any loss

  double peak = 0;
  check(mlp_measure_peak(threads, &peak));
  if (std::string_view(mlp_model_option(model.get(), "precision")) == "float64") peak /= 2;
  const double training = best_rate([&] {
    check(mlp_trainer_fit(trainer.get(), rows.dataset.get(), nullptr));
    return mlp_trainer_statistic(trainer.get(), "samples_per_second");
  });
  const double prediction = best_rate([&] {
    const Clock::time_point start = Clock::now();
    for (Index row = 0; row < steps * batch; row += batch) {
      check(mlp_predict_ex(model.get(), batch, MLP_FLOAT32, &rows.x[row * inputs], inputs, inputs,
                           MLP_FLOAT32, &rows.y[row * outputs], outputs, outputs, threads));
    }
    return static_cast<double>(steps * batch) / seconds_since(start);
  });
  return {{training, flops, peak, batch},
          {prediction, client::forward_flops(widths), peak, batch},
          mlp_trainer_plan(trainer.get()),
          describe_network(model.get())};
}

Exit bench(const Arguments& arguments) {
  const std::vector<Index> widths = numbers(arguments, "--layers", "", MLP_MAX_WIDTH);
  if (widths.size() < 2)
    fail(MLP_ERROR_ARGUMENT, "--layers needs at least the inputs and the outputs, such as 16,4");
  client::Settings settings;
  for (const std::string name : kPassedOn) {
    if (arguments.has("--" + name)) settings[name] = arguments.text("--" + name);
  }
  const std::string most_threads = mlp_system_info("threads");

  Grid grid{{"", "Batch", "Threads", "Samples/s", "us a batch", "GFLOP/s", "Of FMA peak"}};
  std::vector<std::string> plans;
  std::vector<Json> results;
  std::string network;
  for (const Index batch : numbers(arguments, "--batch", "1,256", MLP_MAX_ROWS)) {
    for (const Index threads :
         numbers(arguments, "--threads", most_threads == "1" ? "1" : "1," + most_threads,
                 MLP_MAX_THREADS)) {
      const Trial trial = run_trial(widths, settings, batch, static_cast<int>(threads));
      network = trial.network;
      grid.push_back(trial.training.cells("train", threads));
      grid.push_back(trial.prediction.cells("predict", threads));
      plans.push_back(fmt::format("Batch {} on up to {}: {}", batch, threads, trial.plan));
      results.push_back(Json()
                            .set("batch", batch)
                            .set("threads", threads)
                            .set("peak_gflops", trial.training.peak_gflops)
                            .set("plan", trial.plan)
                            .set("train", trial.training.json())
                            .set("predict", trial.prediction.json()));
    }
  }

  if (arguments.has("--json")) {
    Json json;
    for (const char* fact : {"simd", "blas", "blas_core", "blas_threading", "blas_advice"})
      json.set(fact, mlp_system_info(fact));
    json.set("layers", widths).set("network", network).set("results", results).print();
    return Exit::success;
  }
  show_system();
  say("\n{}\n", network);
  say_grid(grid, Align::right);
  say("");
  for (const std::string& plan : plans) say("{}", plan);
  return Exit::success;
}

}  // namespace

Command bench_command() {
  Command command{
      "bench",
      "Time training and prediction for a network of your own shape",
      {{"--layers", "N,N,..", "widths from the inputs to the outputs", Flag::required},
       {"--batch", "N,..", "rows a step, or a call; 1,256 unless given", Flag::list},
       {"--threads", "N,..", "thread counts; 1 and all unless given", Flag::list},
       json_flag()},
      {"mlp bench --layers 16,64,64,4 --activation tanh",
       "mlp bench --layers 784,256,10 --loss cross_entropy --optimizer sgd --batch 64 --json"},
      bench};
  for (Flag flag : option_flags()) {
    flag.group = "Network and training";
    if (std::find(kPassedOn.begin(), kPassedOn.end(), flag.names.substr(2)) != kPassedOn.end())
      command.add({flag});
  }
  return command;
}

}  // namespace mlp::app
