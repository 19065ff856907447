#include "engine/tiles.hpp"

#include "kernels/machine.hpp"

namespace mlp::engine::inline MLP_REAL {

Index workers_for(Index multiplications, Index parts, Execution execution) {
  constexpr Index kWorkForAThread = 500'000;
  const Index worthwhile = std::min(parts, multiplications / kWorkForAThread);
  return worthwhile < 2 ? 1 : std::min(worthwhile, thread_limit(execution.threads));
}

Tiles::Tiles(const BatchSource& source, const Selection& rows, PassSpec spec, Index sweeps,
             Execution execution)
    : source_(source),
      rows_(rows),
      size_(std::max<Index>(1, rows.size())),
      count_(std::min<Index>(1, rows.size())) {
  const Network& network = source.network;
  if (rows.size() > 1) {
    // At least this many tiles, where each can still have a fair number of rows, for the threads.
    constexpr Index kLeastTiles = 8;
    // A BLAS that packs the weights for each tile needs more rows to make up for it.
    const bool packs =
        Routing::of(execution.engine).blas_packs && network.graph.widest() > kPanelWidth;
    const Index part =
        std::max<Index>(packs ? 128 : 64, round_up(ceil_div(rows.size(), kLeastTiles), 8));
    size_ = tile_rows_for(
        {network.graph, network.precision(), kernels::l2_cache_bytes(), 0, spec.order / 2},
        std::min(rows.size(), part));
    count_ = ceil_div(rows.size(), size_);
    const Index row_cost =
        std::min<Index>(MLP_MAX_ROWS, sweeps * (forward_cost(network.graph) + 256));
    workers_ = workers_for(rows.size() * row_cost, count_, execution);
  }
  spec.rows = size_;
  spec.routing = Routing::of(execution.engine);
  spec.encodes = source.encodes();
  spec.keeps_transposed = spec.order > 0 && size_ > kFewRows;

  // The calling thread's, and kept, so that a warm call allocates nothing. Each order has its own,
  // since a solver's calls for values and for derivatives take turns.
  thread_local std::array<std::vector<Pass>, 3> kept;
  std::vector<Pass>& passes = kept[spec.order];
  if (std::ssize(passes) < workers_) passes.resize(workers_);
  passes_ = passes.data();
  for (Index worker = 0; worker < workers_; ++worker) passes[worker].prepare(network, spec);
}

}  // namespace mlp::engine::inline MLP_REAL
