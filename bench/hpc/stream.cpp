// Training from a file larger than the memory budget, against the same rows in memory.
//   bench_stream make FILE GIGABYTES      writes rows of 784 floats, sorted by class
//   bench_stream train FILE MEGABYTES     trains within that budget; 0 is the default one
// Target: 4 GB in 512 MB resident, at 80% of the speed in memory and to the same accuracy.
#include <sys/resource.h>

#include <chrono>
#include <cstdio>
#include <random>
#include <vector>

#include "common.hpp"

using namespace mlp::client;

namespace {

constexpr int64_t kInputs = 784;
constexpr int64_t kClasses = 10;

// Classes that overlap, so that a poor shuffle costs accuracy.
struct Sample {
  std::vector<float> x;
  std::vector<int32_t> labels;
  Dataset dataset;

  Sample(int64_t rows, unsigned seed) : x(rows * kInputs), labels(rows) {
    std::mt19937 random(0);
    std::uniform_real_distribution<float> noise(-1, 1);
    std::vector<float> centres(kClasses * kInputs);
    for (float& value : centres) value = 0.1F * noise(random);
    random.seed(seed);
    for (int64_t row = 0; row < rows; ++row) {
      labels[row] = static_cast<int32_t>(row * kClasses / rows);
      for (int64_t input = 0; input < kInputs; ++input) {
        x[row * kInputs + input] = centres[labels[row] * kInputs + input] + noise(random);
      }
    }
    dataset = make<Dataset>(mlp_dataset_create, MLP_FLOAT32, rows, x.data(), kInputs, kInputs);
    check(mlp_dataset_set_labels(dataset.get(), labels.data(), kClasses));
  }
};

void train(const char* path, int64_t budget) {
  const auto start = std::chrono::steady_clock::now();
  const auto dataset = make<Dataset>(mlp_dataset_open, path, budget, 0, 1);
  const Options options = plain_run(
      {{"hidden", "256"}, {"optimizer", "sgd"}, {"lr", "0.01"}, {"batch", "64"}, {"epochs", "3"}});
  const auto model = make<Model>(mlp_model_create_for, dataset.get(), options.get());
  const auto trainer = make<Trainer>(mlp_trainer_create, model.get(), nullptr);
  check(mlp_trainer_fit(trainer.get(), dataset.get(), nullptr));
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);

  const Sample test(50000, 2);
  const auto metrics = make<Metrics>(mlp_evaluate, model.get(), test.dataset.get(), 0);
  double accuracy = 0;
  check(mlp_metrics_get(metrics.get(), "accuracy", MLP_OVERALL, &accuracy));
  std::printf("%.0f samples/s, %.1f s in all, %.0f MB resident, test accuracy %.4f\n",
              mlp_trainer_statistic(trainer.get(), "samples_per_second"), elapsed.count(),
              static_cast<double>(usage.ru_maxrss) * 1024 / 1e6, accuracy);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string action = argc == 4 ? argv[1] : "";
  if (action == "make") {
    const auto rows = static_cast<int64_t>(std::stod(argv[3]) * 1e9 / (kInputs * sizeof(float)));
    check(mlp_dataset_save(Sample(rows, 1).dataset.get(), argv[2], 0));
  } else if (action == "train") {
    train(argv[2], std::stoll(argv[3]) * 1000000);
  } else {
    throw std::runtime_error("usage: bench_stream make FILE GIGABYTES | train FILE MEGABYTES");
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
