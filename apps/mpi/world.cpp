#include "world.hpp"

#include <mlp/mpi.h>
#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

namespace {

// The cores that each rank on this machine may run on; this rank's are in `own`.
std::vector<cpu_set_t> cores_of_neighbours(const cpu_set_t& own) {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int ranks = 0;
  MPI_Comm_size(machine, &ranks);
  std::vector<cpu_set_t> all(ranks);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, machine);
  MPI_Comm_free(&machine);
  return all;
}

// Left alone, each rank would start a thread for every core that it shares with the others.
void divide_cores(const cpu_set_t& own, const std::vector<cpu_set_t>& neighbours) {
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return;
  const auto rivals = std::count_if(neighbours.begin(), neighbours.end(), [&](cpu_set_t cores) {
    CPU_AND(&cores, &cores, &own);
    return CPU_COUNT(&cores) > 0;
  });
  const int threads = std::atoi(mlp_system_info("threads"));
  omp_set_num_threads(std::max(1, threads / std::max(1, static_cast<int>(rivals))));
}

}  // namespace

const mlp::app::World* mlp_join_world() {
  static mlp::app::World world{};
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  // No rank gets past this until rank 0 has had its say, so the launcher cannot cut that short.
  std::atexit([] {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
  });
  MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world.size);

  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  const std::vector<cpu_set_t> neighbours = cores_of_neighbours(own);
  divide_cores(own, neighbours);
  world.memory_budget = std::atoll(mlp_system_info("memory_budget")) / std::ssize(neighbours);

  // Only doubles go through it.
  world.reduce = [](void* /*user*/, void* values, std::int64_t count, mlp_type /*type*/,
                    mlp_reduction reduction) {
    return MPI_Allreduce(MPI_IN_PLACE, values, static_cast<int>(count), MPI_DOUBLE,
                         reduction == MLP_SUM ? MPI_SUM : MPI_MAX, MPI_COMM_WORLD);
  };
  world.create_trainer = [](mlp_model* model, const mlp_options* options, mlp_trainer** trainer) {
    return mlp_mpi_trainer_create(MPI_COMM_WORLD, model, options, trainer);
  };
  return &world;
}
