#include "plan/partition.hpp"

namespace mlp::engine {
namespace {

// Cuts at the multiples of `grain` that are nearest to equal parts.
Range part_of(Index total, Index part, Index parts, Index grain) {
  const auto cut = [&](Index index) {
    if (index == 0 || index == parts) return index == 0 ? 0 : total;
    // The first part is never empty: its group owns what cannot be divided.
    return std::min(total, std::max<Index>(1, (total * index / parts + grain / 2) / grain) * grain);
  };
  return cut(part) < cut(part + 1) ? Range{cut(part), cut(part + 1)} : Range{};
}

}  // namespace

Block LayerPartition::block(const Graph& graph, Index layer, Index group) const {
  const Layer& shape = graph[graph.layers()[layer]].layer;
  Block block{shape, {0, shape.inputs}, {0, shape.outputs}};
  if (groups == 1) return block;
  if (!by_inputs[layer]) {
    block.outputs =
        part_of(shape.outputs, group, groups, splits_at_panels(shape) ? kPanelWidth : kLineValues);
  } else if (layer > 0 && !by_inputs[layer - 1]) {
    block.inputs = this->block(graph, layer - 1, group).outputs;
  } else {
    block.inputs = part_of(shape.inputs, group, groups, kLineValues);
  }
  return block;
}

}  // namespace mlp::engine
