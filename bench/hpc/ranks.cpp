// Weak scaling of one-thread ranks, and the inputs of the cost model: mpirun -np 2 bench_ranks
#include <mlp/mpi.h>

#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

#include "common.hpp"

using namespace mlp::client;

namespace {

struct Workload {
  const char* name;
  int inputs;
  const char* hidden;
  int outputs;
  const char* activation;
  int rows_per_step;  // on each rank
  int steps_per_epoch;
  int epochs;
};

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

double reduction_seconds(int64_t floats) {
  std::vector<float> values(floats);
  std::vector<double> times(51);
  for (double& time : times) {
    std::fill(values.begin(), values.end(), 1.0F);
    MPI_Barrier(MPI_COMM_WORLD);
    time = -MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(floats), MPI_FLOAT, MPI_SUM,
                  MPI_COMM_WORLD);
    time += MPI_Wtime();
  }
  return median(times);
}

void run(const Workload& work, int rank, int ranks) {
  const int rows = work.rows_per_step * work.steps_per_epoch;
  std::mt19937 random(rank);
  std::normal_distribution<float> normal;
  std::vector<float> x(rows * work.inputs);
  std::generate(x.begin(), x.end(), [&] { return normal(random); });
  const auto share =
      make<Dataset>(mlp_dataset_create, MLP_FLOAT32, rows, x.data(), work.inputs, work.inputs);
  check(mlp_dataset_set_targets(share.get(), MLP_FLOAT32, x.data(), work.outputs, work.inputs));

  int64_t parameters = 0;
  const auto step_seconds = [&](bool together) {
    const Options options =
        plain_run({{"hidden", work.hidden},
                   {"activation", work.activation},
                   {"batch", std::to_string(work.rows_per_step * (together ? ranks : 1))},
                   {"epochs", std::to_string(work.epochs)},
                   {"threads", "1"}});
    const auto model = make<Model>(mlp_model_create_for, share.get(), options.get());
    parameters = mlp_model_parameters(model.get());
    const auto trainer =
        together ? make<Trainer>(mlp_mpi_trainer_create, MPI_COMM_WORLD, model.get(), nullptr)
                 : make<Trainer>(mlp_trainer_create, model.get(), nullptr);
    check(mlp_trainer_fit(trainer.get(), share.get(), nullptr));
    return mlp_trainer_statistic(trainer.get(), "seconds") / (work.epochs * work.steps_per_epoch);
  };
  std::vector<double> alone;
  std::vector<double> together;
  for (int round = 0; round < 9; ++round) {
    alone.push_back(rank == 0 ? step_seconds(false) : 0);
    together.push_back(step_seconds(true));
  }
  const double reduction = reduction_seconds(parameters);
  if (rank != 0) return;
  std::printf("%-10s %10lld %9d %12.1f %12.1f %13.1f %8.2fx\n", work.name,
              static_cast<long long>(parameters) * 4, work.rows_per_step, median(alone) * 1e6,
              median(together) * 1e6, reduction * 1e6, ranks * median(alone) / median(together));
}

}  // namespace

int main(int argc, char** argv) try {
  int provided = 0;
  int rank = 0;
  int ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (rank == 0) {
    std::printf("%-10s %10s %9s %12s %12s %13s %9s  (target for 2 ranks: 1.7x)\n", "workload",
                "bytes", "rows/rank", "alone us", "together us", "allreduce us", "speed-up");
  }
  run({"surrogate", 16, "64,64,64", 4, "tanh", 256, 256, 12}, rank, ranks);
  run({"wide", 1024, "1024,1024", 10, "relu", 512, 8, 2}, rank, ranks);
  MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
