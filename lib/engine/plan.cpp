#include "engine/plan.hpp"

#include <cstdio>
#include <cstdlib>

#include "engine/tile.hpp"
#include "kernels/machine.hpp"

namespace mlp::engine {
namespace {

// The cost model, in cycles. A "line" is kLineFloats values.
constexpr double kSweepLine = 6;      // an activation and its derivative, or a gather
constexpr double kCrossCoreLine = 8;  // reading what another core has just written
constexpr double kBeyondL2Line = 6;   // a line of weights or state that the L2 cache cannot keep
constexpr double kBarrier = 600;
constexpr double kLayerCalls = 300;  // the fixed cost of a layer's kernels, for each tile
constexpr double kGainForMoreThreads = 1.1;

double lines(Index floats) { return static_cast<double>(padded(floats) / kLineFloats); }

double step_cycles(const Model& model, const Plan& plan) {
  const Topology& topology = model.topology;
  const Index depth = std::ssize(topology.layers());
  const auto rows = static_cast<double>(ceil_div(plan.batch, plan.row_groups));
  const auto tiles = static_cast<double>(plan.tiles);
  const auto row_groups = static_cast<double>(plan.row_groups);
  const auto others = static_cast<double>(plan.unit_groups - 1);
  const double product_line = 0.5 * kLineFloats / static_cast<double>(kernels::simd_lanes());

  // Share 0 has the largest part of each layer. Every share gathers and scores all of its rows.
  double cycles =
      rows * kSweepLine * (lines(topology.inputs()) / 2 + 2 * lines(topology.outputs()));
  double weights = 0;
  for (Index layer = 0; layer < depth; ++layer) {
    const Block block = block_of(topology, layer, 0, plan.unit_groups);
    const double own = static_cast<double>(block.inputs.size()) * lines(block.outputs.size());
    weights += own;
    cycles += rows * (own * product_line * (layer == 0 ? 2 : 3) +
                      kSweepLine * lines(block.outputs.size())) +
              tiles * kLayerCalls;
    if (plan.unit_groups == 1 || layer + 2 == depth) continue;
    const double exchanged = rows * lines(block.layer->outputs) * kCrossCoreLine * others;
    cycles += layer + 1 == depth ? exchanged + tiles * kBarrier
                                 : 2 * (exchanged / (others + 1) + tiles * kBarrier);
  }

  const Settings& settings = model.settings;
  const bool adaptive = settings.optimizer != Optimizer::sgd;
  const double state = adaptive ? 2 : (settings.momentum > 0 ? 1 : 0);
  const bool keeps_gradient = plan.row_groups > 1 || plan.tiles > 1;
  cycles += weights * (2 * tiles + (adaptive ? 10 : 2 * state + 1) / row_groups);
  const double resident = weights * (1 + state / row_groups + (keeps_gradient ? 1 : 0));
  const double cache = lines(kernels::l2_cache_bytes() / Index{sizeof(float)});
  if (resident > cache) cycles += (resident + 2 * weights) * kBeyondL2Line * (1 - cache / resident);
  if (plan.row_groups > 1) {
    // Gradients go to a slice's owner and weights come back; each write first recalls its line.
    cycles += 3 * weights * kCrossCoreLine * (row_groups - 1) / row_groups + 2 * kBarrier;
  }
  return cycles;
}

Plan grid(const Topology& topology, Index batch, Index row_groups, Index unit_groups) {
  const Index rows = ceil_div(batch, row_groups);
  const Index tile = tile_rows_for(topology, rows, topology.storage_size() * Index{sizeof(float)});
  return {batch, row_groups, unit_groups, tile, ceil_div(rows, tile)};
}

}  // namespace

Index forward_cost(const Topology& topology) { return topology.weight_storage_size(); }

Index tile_rows_for(const Topology& topology, Index rows, Index weight_bytes) {
  Index row_floats = padded(topology.inputs());
  for (const Layer& layer : topology.layers()) row_floats += 2 * padded(layer.outputs);
  const Index row_bytes = row_floats * Index{sizeof(float)};
  const Index cache = kernels::l2_cache_bytes();
  // Weights that stay in L2 can be read often, so the tile may be small enough to stay near L1.
  // Larger ones should be read once for many rows, as long as the tile stays within reason.
  const Index most = weight_bytes <= cache / 4
                         ? std::clamp<Index>(cache / 16 / row_bytes, 64, 128)
                         : std::clamp<Index>(32 * cache / row_bytes, 1, kMostTileRows);
  if (rows <= most) return std::max<Index>(rows, 1);
  return std::min(most, round_up(ceil_div(rows, ceil_div(rows, most)), 8));
}

Plan plan_training(const Model& model, Index batch, Index threads) {
  const Topology& topology = model.topology;
  if (const char* forced = std::getenv("MLP_GRID")) {
    long r, u;
    sscanf(forced, "%ld,%ld", &r, &u);
    return grid(topology, batch, r, u);
  }  // TUNING
  Plan best = grid(topology, batch, 1, 1);
  double best_cycles = step_cycles(model, best);
  const Index most_units = ceil_div(topology.widest(), kLineFloats);
  for (Index shares = 2; shares <= threads; ++shares) {
    for (Index units = 1; units <= std::min(shares, most_units); ++units) {
      if (shares % units != 0 || shares / units > batch) continue;
      const Plan plan = grid(topology, batch, shares / units, units);
      const double cycles = step_cycles(model, plan);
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
  if (plan.unit_groups > 1) text += concat(", units split ", plan.unit_groups, " ways");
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
