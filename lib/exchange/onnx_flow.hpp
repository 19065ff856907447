// Values that depend on the model's input, and the nodes that map each of their units by itself.
#pragma once

#include "exchange/chain.hpp"
#include "exchange/onnx_graph.hpp"

namespace mlp::exchange {

// The shape of a batch of rows. Nothing that we accept reorders elements, so a row is always
// `width` neighbouring ones.
struct Flow {
  Shape shape;
  Index width = 0;

  // The trailing extents that make up one row. Throws if the shape has no such end.
  [[nodiscard]] std::span<const Index> row() const;
  void require_flat() const { exchange::require_flat(shape, width); }
  // A value for each unit, from a constant that is broadcast against this shape.
  [[nodiscard]] std::vector<double> per_unit(const Tensor& constant) const;
};

// For a node that at most shifts and scales each unit: the maps, which are none if only the shape
// changes. `flow` becomes the shape of the result. Nothing for any other node.
std::optional<std::vector<UnitMap>> unit_maps(const Graph& graph, const Node& node, Flow& flow);

}  // namespace mlp::exchange
