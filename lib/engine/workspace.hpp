// What the threads of a run of steps share. All of it is allocated before the first step.
#pragma once

#include "core/team.hpp"
#include "engine/pass.hpp"
#include "engine/soap.hpp"
#include "engine/step_request.hpp"
#include "plan/plan.hpp"

namespace mlp::engine::inline MLP_REAL {

struct Workspace {
  struct alignas(128) Tally {
    double loss = 0;
    double squared_norm = 0;
  };

  Plan plan;
  kernels::Trainable trainable;
  std::optional<Soap> soap;
  std::vector<Pass> passes;    // for each worker
  std::vector<Tally> tallies;  // for each worker
  // For each row group, if steps need whole gradients: the gradient, and a line for the loss. If
  // not, each block of weights is updated as soon as its gradient is known, while it is in cache.
  bool needs_whole_gradient = false;
  std::vector<Parameters> gradients;
  bool group_failed = false;
};

// One worker's place in the plan's grid.
struct Worker {
  Pass& pass;
  Index index;
  Index row_group;
  Index unit_group;
};

// Calls work(worker) for each that this thread stands for.
template <class Work>
void for_each_worker(Workspace& workspace, const Member& member, const Work& work) {
  const Plan& plan = workspace.plan;
  member.for_each_share([&](Index index) {
    const Index row_group = plan.row_groups == 1 ? 0 : index / plan.partition.groups;
    work(Worker{workspace.passes[index], index, row_group,
                index - row_group * plan.partition.groups});
  });
}

}  // namespace mlp::engine::inline MLP_REAL
