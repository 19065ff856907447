// The sweeps of a plain chain whose layers are divided among unit groups. Each worker takes its own
// block through its pass, and between layers they exchange what the others need.
#pragma once

#include "engine/workspace.hpp"

namespace mlp::engine::inline MLP_REAL {

class UnitSplit {
 public:
  UnitSplit(const Graph& graph, Workspace& workspace, const Member& member)
      : graph_(graph), workspace_(workspace), member_(member) {}

  // Every member of the team calls these.
  void forward(bool link);
  void backward(const std::function<GradientSink(Index row_group)>& sink_of);

 private:
  void each(const auto& work) const { for_each_worker(workspace_, member_, work); }
  [[nodiscard]] bool by_inputs(Index node) const { return partition_.by_inputs[node - 1]; }
  [[nodiscard]] const Pass& peer(const Worker& worker, Index unit_group) const;
  [[nodiscard]] Matrix outbox(const Pass& pass, Index columns) const;
  void exchange(const auto& receive);
  void sum_outboxes(const Worker& worker, Index columns, Range range, Matrix to) const;
  void complete_columns(Index node, Range Block::*side, Index columns, const auto& matrix_of);

  const Graph& graph_;
  Workspace& workspace_;
  const Member& member_;
  const LayerPartition& partition_ = workspace_.plan.partition;
  Index exchanges_ = 0;
};

}  // namespace mlp::engine::inline MLP_REAL
