// The middle of a graph: dense layers and activations.
#pragma once

#include "exchange/onnx_flow.hpp"

namespace mlp::exchange {

// Adds a node whose input is the end of `chain`, and makes `flow` the shape of its result.
void add_node(const Graph& graph, const Node& node, Flow& flow, Chain& chain);

// Adds several nodes that branch at the end of `chain`, the value `start`, and meet again in the
// last one. Throws unless they spell out an activation.
void add_branching(const Graph& graph, std::span<const Node* const> nodes, const std::string& start,
                   Chain& chain);

}  // namespace mlp::exchange
