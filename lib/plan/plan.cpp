#include "plan/plan.hpp"

#include "plan/cost.hpp"

namespace mlp::engine {
namespace {

// Twice the threads must promise a step this much shorter.
constexpr double kGainForMoreThreads = 1.05;

Plan grid(const Workload& workload, Index batch, Index row_groups, Index unit_groups) {
  const Index rows = ceil_div(batch, row_groups);
  const Index tile = tile_rows_for(workload, rows);
  return {batch, row_groups, {unit_groups}, tile, ceil_div(rows, tile)};
}

}  // namespace

Index tile_rows_for(const Workload& workload, Index rows) {
  const Graph& graph = workload.graph;
  Index row_values = 0;
  for (const Node& node : graph.nodes())
    row_values += (node.has_activation() ? 2 : 1) * padded(node.width);
  const Index row_bytes =
      row_values * workload.value_bytes() * (workload.jacobian_passes > 0 ? 4 : 1);
  const Index cache = workload.cache_bytes;
  // Weights that stay in L2 can be read often, so the tile may be small enough to stay there too.
  // Larger ones should be read once for many rows, as long as the tile stays within reason.
  const Index most = graph.storage_size() * workload.value_bytes() <= cache / 4
                         ? std::clamp<Index>(cache / 3 / row_bytes, 64, 256)
                         : std::clamp<Index>(32 * cache / row_bytes, 1, kMostTileRows);
  if (rows <= most) return std::max<Index>(rows, 1);
  return std::min(most, round_up(ceil_div(rows, ceil_div(rows, most)), 8));
}

Plan plan_training(const Workload& workload, Index batch, Index threads) {
  Plan best = grid(workload, batch, 1, 1);
  double best_cycles = partition_layers(workload, best);
  const Index most_units = workload.splits_units && workload.graph.is_chain()
                               ? ceil_div(workload.graph.widest(), kLineValues)
                               : 1;
  for (Index workers = 2; workers <= threads; ++workers) {
    for (Index units = 1; units <= std::min(workers, most_units); ++units) {
      if (workers % units != 0 || workers / units > batch) continue;
      Plan plan = grid(workload, batch, workers / units, units);
      const double cycles = partition_layers(workload, plan);
      const double growth =
          static_cast<double>(workers - best.workers()) / static_cast<double>(best.workers());
      if (cycles * (1 + (kGainForMoreThreads - 1) * growth) < best_cycles) {
        best = plan;
        best_cycles = cycles;
      }
    }
  }
  return best;
}

std::string Plan::describe() const {
  std::string text = concat(workers(), workers() == 1 ? " thread" : " threads");
  if (row_groups > 1) text += concat(", rows split ", row_groups, " ways");
  if (partition.groups > 1) text += concat(", units split ", partition.groups, " ways");
  return concat(text, ", tiles of ", tile_rows, tile_rows == 1 ? " row" : " rows");
}

}  // namespace mlp::engine
