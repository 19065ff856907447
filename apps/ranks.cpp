#include "ranks.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>

#include "console.hpp"
#include "mpi/world.hpp"

namespace mlp::app {
namespace {

constexpr const char* kAdvice = "give --no-mpi if each process is to train a model of its own";

const World* world = nullptr;
// Set once an agreement has told every rank of a failure, after which there is no other.
bool failure_is_known = false;

// How many processes the launcher says that it started. A launcher inside a Slurm step comes first,
// and SLURM_NTASKS is no sign: the one process of a batch script has it too.
int launched_processes() {
  for (const char* name :
       {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* const value = std::getenv(name)) return std::atoi(value);
  }
  return 1;
}

const World* join_world(int processes) {
  // The version's text lies in libmlp, beside which the module is installed.
  Dl_info libmlp{};
  dladdr(mlp_version(), &libmlp);
  const std::string path =
      std::filesystem::path(libmlp.dli_fname).replace_filename("mlp/tool_mpi.so");
  void* const module = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (module == nullptr) {
    fail(MLP_ERROR_ARGUMENT, "started as {} processes, but this mlp has no MPI ({}); {}", processes,
         dlerror(), kAdvice);
  }
  const World* const joined =
      reinterpret_cast<decltype(&mlp_join_world)>(dlsym(module, "mlp_join_world"))();
  if (joined->size != processes) {
    fail(MLP_ERROR_ARGUMENT,
         "started as {} processes, but MPI joins {}: use the launcher of the MPI that mlp was "
         "built with, or {}",
         processes, joined->size, kAdvice);
  }
  return joined;
}

// Ranks with different arguments are a parameter sweep, not a group.
void check_same_arguments(const Arguments& arguments) {
  std::string text;
  for (const auto& [name, value] : arguments.all()) text += name + '\0' + value + '\0';
  const auto digest = static_cast<std::int64_t>(std::hash<std::string>()(text));
  const std::int64_t highest = reduce_over_ranks(digest, MLP_MAX);
  if (reduce_over_ranks(digest == highest ? 0 : 1, MLP_MAX) > 0) {
    fail(MLP_ERROR_ARGUMENT, "the ranks were given different arguments; {}", kAdvice);
  }
}

// Every rank throws with the status of the failure itself, so that all exit alike.
[[noreturn]] void share_failure(mlp_status status, const std::string& message) {
  if (!failure_is_known) world->agree(mlp_set_error(status, message.c_str()));
  const auto cause = world->reduce(status == MLP_ERROR_GROUP ? MLP_OK : status, MLP_MAX);
  throw client::Error(cause == MLP_OK ? status : static_cast<mlp_status>(cause), message);
}

}  // namespace

Flag no_mpi_flag() {
  return {"--no-mpi", "", "under mpirun or srun, train alone instead of with the other processes"};
}

Exit run_on_ranks(const Arguments& arguments, Exit (*command)(const Arguments&)) {
  const int processes = launched_processes();
  if (processes <= 1 || arguments.has("--no-mpi")) return command(arguments);
  world = join_world(processes);
  if (!is_first_rank()) silence_notes();
  try {
    check_same_arguments(arguments);
    note("Group:    {} ranks, each with a share of the rows", processes);
    const Exit exit = command(arguments);
    agree_with_ranks();
    return exit;
  } catch (const client::Error& error) {
    share_failure(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    share_failure(MLP_ERROR_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    share_failure(MLP_ERROR_INTERNAL, error.what());
  }
}

bool is_first_rank() { return world == nullptr || world->rank == 0; }

table::Request own_share(table::Request request) {
  if (world == nullptr) return request;
  request.share = world->rank;
  request.shares = world->size;
  if (request.memory_budget == 0) request.memory_budget = world->memory_budget;
  return request;
}

void agree_with_ranks() {
  if (world == nullptr) return;
  const mlp_status status = world->agree(MLP_OK);
  failure_is_known = status != MLP_OK;
  check(status);
}

std::int64_t reduce_over_ranks(std::int64_t value, mlp_reduction reduction) {
  agree_with_ranks();
  return world == nullptr ? value : world->reduce(value, reduction);
}

client::Trainer trainer_for_ranks(mlp_model* model, const mlp_options* options) {
  agree_with_ranks();
  return make<client::Trainer>(world == nullptr ? mlp_trainer_create : world->create_trainer, model,
                               options);
}

}  // namespace mlp::app
