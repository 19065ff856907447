// Nodes that need no rows: exporters leave arithmetic on weights and on shapes in the graph.
#pragma once

#include "exchange/onnx_graph.hpp"

namespace mlp::exchange {

// The shape that a Reshape, Flatten, Squeeze or Unsqueeze node makes of `shape`.
Shape reshaped(const Graph& graph, const Node& node, Shape shape);

// The indices that a Gather, ArrayFeatureExtractor or Slice node takes from the last axis of an
// array of `shape`. Throws if it works on another axis.
std::vector<Index> selected(const Graph& graph, const Node& node, const Shape& shape);

// The value of a Shape node whose input has `shape`.
Tensor shape_value(const Node& node, const Shape& shape);

// The value of a node whose inputs are all constants.
Tensor fold_constant(const Graph& graph, const Node& node);

[[noreturn]] void refuse_operator(const Node& node);

}  // namespace mlp::exchange
