#include "launch.hpp"

#include <unistd.h>

#include <array>
#include <cstdlib>

namespace mlp::app {
namespace {

std::string text_of(const char* variable) {
  const char* const text = std::getenv(variable);
  return text == nullptr ? "" : text;
}

int number_of(const char* variable) { return std::atoi(text_of(variable).c_str()); }

// The shell of `srun -n 4 --pty bash` is task 0 of four, and hands srun's variables on to each
// command that is typed there.
bool is_typed_in_slurm_shell() {
  return !text_of("SLURM_PTY_PORT").empty() && number_of("SLURM_PROCID") == 0 &&
         number_of("SLURM_TASK_PID") != getpid();
}

struct Launcher {
  const char* size;  // the names of its variables
  const char* rank;
  bool applies;
};

}  // namespace

Launch find_launch() {
  const bool trusts_srun = !is_typed_in_slurm_shell();
  const bool is_hydra = !text_of("MPI_LOCALNRANKS").empty();  // srun sets PMI_SIZE too
  // A launcher inside a Slurm step comes first. SLURM_NTASKS is no sign, since the one process of a
  // batch script has it too.
  const std::array<Launcher, 6> launchers{{
      {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", true},
      {"PMI_SIZE", "PMI_RANK", trusts_srun || is_hydra},
      {"MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_RANK", true},
      {nullptr, "PALS_RANKID", true},
      {nullptr, "PMIX_RANK", !text_of("PMIX_NAMESPACE").starts_with("slurm.")},
      {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", trusts_srun},
  }};
  for (const auto& [size, rank, applies] : launchers) {
    const char* const sign = size != nullptr ? size : rank;
    if (!applies || text_of(sign).empty()) continue;
    return {sign + ("=" + text_of(sign)), number_of(rank),
            size != nullptr ? std::optional(std::max(1, number_of(size))) : std::nullopt};
  }
  return {};
}

}  // namespace mlp::app
