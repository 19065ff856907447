// How each layer's weights are divided among unit groups, so that they stay in one core's cache.
#pragma once

#include <bitset>

#include "network/graph.hpp"

namespace mlp::engine {

// The weights of one layer that one unit group works on. Both ranges start on a cache line.
struct Block {
  Layer layer;
  Range inputs;
  Range outputs;

  // Calls visit(first output, count) for each part of `range` that lies in one panel.
  template <class Visit>
  static void for_each_panel(Range range, const Visit& visit) {
    for (Index first = range.begin; first < range.end;) {
      const Index end = std::min(range.end, (first | (kPanelWidth - 1)) + 1);
      visit(first, end - first);
      first = end;
    }
  }
};

// A layer that is split by its outputs needs all inputs and gives each group some outputs. One that
// is split by its inputs gives partial sums of all outputs. When the second kind follows the first,
// the values between them never leave their thread.
struct LayerPartition {
  Index groups = 1;
  std::bitset<MLP_MAX_LAYERS> by_inputs = {};

  [[nodiscard]] Block block(const Graph& graph, Index layer, Index group) const;
  // Whether the groups' outputs are whole panels. Within a panel, their cache lines alternate.
  [[nodiscard]] bool splits_at_panels(const Layer& layer) const {
    return 4 * layer.outputs >= 3 * kPanelWidth * groups;
  }
  bool operator==(const LayerPartition&) const = default;
};

}  // namespace mlp::engine
