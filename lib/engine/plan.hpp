// How a training step is divided. A plan follows from shapes, settings, the cache size and the
// thread count asked for, never from timing, so a run repeats bit for bit.
#pragma once

#include <string>

#include "engine/division.hpp"
#include "model/model.hpp"

namespace mlp::engine {

constexpr Index kMostTileRows = 512;

struct Plan {
  Index batch = 0;  // the most rows in a step
  // The shares form a grid. Each row group takes part of the batch and keeps its own gradient;
  // within it, each unit group owns part of every layer.
  Index row_groups = 1;
  Division division = {};
  Index tile_rows = 0;
  Index tiles = 1;  // that a row group needs for its part of a full batch

  [[nodiscard]] Index shares() const { return row_groups * division.groups; }
  bool operator==(const Plan&) const = default;
};

Plan plan_training(const Model& model, Index batch, Index threads);

// The rows of a tile, for `rows` rows through a network whose share of weights takes `bytes`.
Index tile_rows_for(const Topology& topology, Index rows, Index weight_bytes);

// Multiplications to take one row forward.
Index forward_cost(const Topology& topology);

std::string describe(const Plan& plan, const Model& model);

}  // namespace mlp::engine
