#include "workloads.hpp"

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "table/load.hpp"

namespace mlp::bench {

bool Workload::is_available() const {
  const char* const folder = std::getenv(images.c_str());
  return images.empty() || (folder != nullptr && std::filesystem::is_directory(folder));
}

const mlp_dataset* Workload::data(const std::string& part) const {
  if (images.empty()) {
    static std::map<std::tuple<std::int64_t, std::int64_t, std::int64_t, bool>,
                    client::SyntheticRows>
        made;
    const bool labelled = settings.at("loss") == "cross_entropy";
    const std::int64_t inputs = layers.front();
    const std::int64_t outputs = layers.back();
    return made.try_emplace({rows, inputs, outputs, labelled}, rows, inputs, outputs, labelled)
        .first->second.dataset.get();
  }
  static std::map<std::string, table::Data> read;
  const std::string stem = std::getenv(images.c_str()) + ("/" + part);
  if (!read.contains(stem)) {
    table::Request request;
    request.data = stem + "-images-idx3-ubyte.gz";
    request.labels = stem + "-labels-idx1-ubyte.gz";
    read[stem] = table::load(request);
  }
  return read[stem].dataset.get();
}

std::vector<float> Workload::features(std::int64_t count, const std::string& part) const {
  std::vector<double> values(count * layers.front());
  check(mlp_dataset_read(data(part), 0, count, values.data(), nullptr, nullptr));
  for (double& value : values) value /= images.empty() ? 1 : 255;
  return {values.begin(), values.end()};
}

client::Model Workload::model(Settings more) const {
  more.insert(settings.begin(), settings.end());
  more.insert({{"hidden", client::hidden_option(layers)},
               {"scale", images.empty() ? "none" : "byte"},
               {"target_scale", "none"},
               {"effort", "0"},
               {"schedule", "constant"},
               {"validation", "0"},
               {"patience", "0"},
               {"epochs", "3"}});
  return make<client::Model>(mlp_model_create_for, data(), client::options(more).get());
}

const std::map<std::string, Workload>& headline_workloads() {
  static const auto workloads = [] {
    std::map<std::string, Workload> all;
    const auto table = nlohmann::json::parse(std::ifstream(MLP_WORKLOADS_FILE));
    for (const auto& [name, fields] : table.items()) {
      Workload& workload = all[name];
      workload = {fields.at("layers"), {}, fields.at("rows"), fields.value("images", "")};
      for (const char* text : {"activation", "loss", "optimizer"})
        workload.settings[text] = fields.at(text);
      for (const char* number : {"lr", "batch"})
        workload.settings[number] = fields.at(number).dump();
    }
    return all;
  }();
  return workloads;
}

benchmark::internal::Benchmark* add(const std::string& name,
                                    const std::function<void(benchmark::State&)>& run) {
  return benchmark::RegisterBenchmark(name.c_str(), run)
      ->ComputeStatistics("min",
                          [](const std::vector<double>& values) {
                            return *std::min_element(values.begin(), values.end());
                          })
      ->ComputeStatistics("max", [](const std::vector<double>& values) {
        return *std::max_element(values.begin(), values.end());
      });
}

void report(benchmark::State& state, double samples, double flops_per_sample, int threads) {
  double peak = 0;
  check(mlp_measure_peak(threads, &peak));
  // Rate counters are divided by the elapsed time afterwards.
  const auto rate = [&](double per_sample) {
    return benchmark::Counter(samples * per_sample, benchmark::Counter::kIsRate);
  };
  state.counters["samples"] = rate(1);
  state.counters["GFLOP"] = rate(flops_per_sample / 1e9);
  state.counters["%peak"] = rate(100 * flops_per_sample / 1e9 / peak);
}

}  // namespace mlp::bench
