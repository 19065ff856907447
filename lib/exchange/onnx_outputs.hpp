// The end of a graph: the nodes that turn a classifier's scores into labels.
#pragma once

#include "exchange/onnx_graph.hpp"

namespace mlp::exchange {

struct Head {
  std::string scores;  // the value that the network itself ends with
  std::string task;    // "classification" or "multilabel" if some output is labels
  std::vector<std::string> classes;
};

// Throws unless all of the graph's outputs come from the same scores.
Head find_head(const Graph& graph);

}  // namespace mlp::exchange
