#include "engine/plan.hpp"

#include "engine/cost.hpp"
#include "engine/multiplier.hpp"
#include "kernels/machine.hpp"

namespace mlp::engine {
namespace {

// Twice the threads must promise a step this much shorter.
constexpr double kGainForMoreThreads = 1.05;

Plan grid(const Topology& topology, Index batch, Index row_groups, Index unit_groups) {
  const Index rows = ceil_div(batch, row_groups);
  const Index tile = tile_rows_for(topology, rows, topology.storage_size() * Index{sizeof(float)});
  return {batch, row_groups, {unit_groups}, tile, ceil_div(rows, tile)};
}

}  // namespace

Index forward_cost(const Topology& topology) { return topology.weight_storage_size(); }

Index tile_rows_for(const Topology& topology, Index rows, Index weight_bytes) {
  Index row_floats = padded(topology.inputs());
  for (const Layer& layer : topology.layers()) row_floats += 2 * padded(layer.outputs);
  const Index row_bytes = row_floats * Index{sizeof(float)};
  const Index cache = kernels::l2_cache_bytes();
  // Weights that stay in L2 can be read often, so the tile may be small enough to stay there too.
  // Larger ones should be read once for many rows, as long as the tile stays within reason.
  const Index most = weight_bytes <= cache / 4
                         ? std::clamp<Index>(cache / 3 / row_bytes, 64, 256)
                         : std::clamp<Index>(32 * cache / row_bytes, 1, kMostTileRows);
  if (rows <= most) return std::max<Index>(rows, 1);
  return std::min(most, round_up(ceil_div(rows, ceil_div(rows, most)), 8));
}

Plan plan_training(const Model& model, Index batch, Index threads) {
  const Topology& topology = model.topology;
  Plan best = grid(topology, batch, 1, 1);
  double best_cycles = divide_layers(model, best);
  const Index most_units = ceil_div(topology.widest(), kLineFloats);
  for (Index shares = 2; shares <= threads; ++shares) {
    for (Index units = 1; units <= std::min(shares, most_units); ++units) {
      if (shares % units != 0 || shares / units > batch) continue;
      Plan plan = grid(topology, batch, shares / units, units);
      const double cycles = divide_layers(model, plan);
      const double growth =
          static_cast<double>(shares - best.shares()) / static_cast<double>(best.shares());
      if (cycles * (1 + (kGainForMoreThreads - 1) * growth) < best_cycles) {
        best = plan;
        best_cycles = cycles;
      }
    }
  }
  return best;
}

std::string describe(const Plan& plan, const Model& model) {
  std::string text = concat(plan.shares(), plan.shares() == 1 ? " thread" : " threads");
  if (plan.row_groups > 1) text += concat(", rows split ", plan.row_groups, " ways");
  if (plan.division.groups > 1) text += concat(", units split ", plan.division.groups, " ways");
  text += concat(", tiles of ", plan.tile_rows, plan.tile_rows == 1 ? " row" : " rows");
  const bool own = model.settings.engine != EngineChoice::blas;
  for (const Layer& layer : model.topology.layers()) {
    const char* kernel = "sgemm";
    if (own && leaves_blas(layer, plan.tile_rows))
      kernel = leaves_blas(layer, kMostTileRows) ? "narrow" : "few-row";
    text += concat("; ", layer.inputs, "x", layer.outputs, " ", kernel);
  }
  return text + (own ? "; zero-skipping on tiles with many zeros" : "");
}

}  // namespace mlp::engine
