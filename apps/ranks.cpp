#include "ranks.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>

#include "console.hpp"
#include "launch.hpp"
#include "mpi/world.hpp"

namespace mlp::app {
namespace {

constexpr const char* kAdvice = "give --no-mpi if each process is to train a model of its own";

const World* world = nullptr;

// Null if this process turns out to be alone.
const World* join_world(const Launch& launch) {
  // The version's text lies in libmlp, beside which the module is installed.
  Dl_info libmlp{};
  dladdr(mlp_version(), &libmlp);
  const std::string path =
      std::filesystem::path(libmlp.dli_fname).replace_filename("mlp/tool_mpi.so");
  void* const module = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (module == nullptr && launch.allows_size(1)) return nullptr;
  if (module == nullptr) {
    fail(MLP_ERROR_ARGUMENT, "started with {}, but this mlp has no MPI ({}); {}", launch.sign,
         dlerror(), kAdvice);
  }
  // An MPI that does not know the launcher ends the process, with no chance to explain.
  if (launch.rank == 0) note("Launch:   {}, so starting MPI; {}", launch.sign, kAdvice);
  const World* const joined =
      reinterpret_cast<decltype(&mlp_join_world)>(dlsym(module, "mlp_join_world"))();
  if (!launch.allows_size(joined->size)) {
    fail(MLP_ERROR_ARGUMENT,
         "started with {}, but MPI joins {}: use the launcher of the MPI that mlp was built with, "
         "or {}",
         launch.sign, joined->size, kAdvice);
  }
  return joined->size > 1 ? joined : nullptr;
}

// Ranks with different arguments are a parameter sweep, not a group.
void check_same_arguments(const Arguments& arguments) {
  std::string text;
  for (const auto& [name, value] : arguments.all()) text += name + '\0' + value + '\0';
  const auto digest = static_cast<std::int64_t>(std::hash<std::string>()(text) >> 12U);
  const std::int64_t highest = reduce_over_ranks(digest, MLP_MAX);
  if (reduce_over_ranks(digest == highest ? 0 : 1, MLP_MAX) > 0) {
    fail(MLP_ERROR_ARGUMENT, "the ranks were given different arguments; {}", kAdvice);
  }
}

}  // namespace

Flag no_mpi_flag() {
  return {"--no-mpi", "", "under mpirun or srun, train alone instead of with the other processes"};
}

Exit run_on_ranks(const Arguments& arguments, Exit (*command)(const Arguments&)) {
  const Launch launch = find_launch();
  if (launch.size != 1 && !arguments.has("--no-mpi")) world = join_world(launch);
  if (world == nullptr) return command(arguments);
  if (!is_first_rank()) silence_notes();
  Exit exit{};
  const mlp_status status = world->run([&] {
    check_same_arguments(arguments);
    note("Group:    {} ranks, each with a share of the rows", world->size);
    exit = command(arguments);
    return MLP_OK;
  });
  if (status == MLP_OK) return exit;
  // Every rank throws with the status of the failure itself, so that all exit alike.
  const std::string message = mlp_last_error();
  const auto cause = reduce_over_ranks(status == MLP_ERROR_GROUP ? MLP_OK : status, MLP_MAX);
  throw client::Error(cause == MLP_OK ? status : static_cast<mlp_status>(cause), message);
}

bool is_first_rank() { return world == nullptr || world->rank == 0; }

table::Request own_share(table::Request request) {
  if (world == nullptr) return request;
  request.share = world->rank;
  request.shares = world->size;
  if (request.memory_budget == 0) request.memory_budget = world->memory_budget;
  return request;
}

std::int64_t reduce_over_ranks(std::int64_t value, mlp_reduction reduction) {
  if (world == nullptr) return value;
  return static_cast<std::int64_t>(world->combine(static_cast<double>(value), reduction));
}

double sum_over_ranks(double value) {
  return world == nullptr ? value : world->combine(value, MLP_SUM);
}

client::Trainer trainer_for_ranks(mlp_model* model, const mlp_options* options) {
  return make<client::Trainer>(world == nullptr ? mlp_trainer_create : world->create_trainer, model,
                               options);
}

}  // namespace mlp::app
