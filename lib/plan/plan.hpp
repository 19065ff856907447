// How a training step is divided. A plan follows from shapes, settings, the cache size and the
// thread count asked for, never from timing, so a run repeats bit for bit.
#pragma once

#include <string>

#include "plan/partition.hpp"

namespace mlp::engine {

constexpr Index kMostTileRows = 512;

// What a plan depends on.
struct Workload {
  const Graph& graph;
  Precision precision;
  Index cache_bytes;           // of one core's level-2 cache
  Index simd_lanes;            // floats in a vector
  Index jacobian_passes = 0;   // that a loss on derivatives adds to each tile
  Index optimizer_arrays = 1;  // the weights, and each kind of state for them
  bool splits_units =
      true;  // which a chain can, unless its loss or its optimizer needs whole layers

  [[nodiscard]] Index value_bytes() const { return precision == Precision::float32 ? 4 : 8; }
};

struct Plan {
  Index batch = 0;  // the most rows in a step
  // The workers form a grid. Each row group takes part of the batch and keeps its own gradient;
  // within it, each unit group owns part of every layer. Only plain chains have several of those.
  Index row_groups = 1;
  LayerPartition partition = {};
  Index tile_rows = 0;
  Index tiles = 1;  // that a row group needs for its part of a full batch

  [[nodiscard]] Index workers() const { return row_groups * partition.groups; }
  [[nodiscard]] std::string describe() const;
  bool operator==(const Plan&) const = default;
};

Plan plan_training(const Workload& workload, Index batch, Index threads);

// The rows of a tile, for `rows` rows in all.
Index tile_rows_for(const Workload& workload, Index rows);

// Multiplications to take one row forward.
inline Index forward_cost(const Graph& graph) { return graph.weight_storage_size(); }

}  // namespace mlp::engine
