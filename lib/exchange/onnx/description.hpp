// What an ONNX graph cannot say about a model (its task, loss and names), as JSON for its metadata.
#pragma once

#include "exchange/network.hpp"

namespace mlp::exchange {

std::string describe(const Network& network);

// `network` has been read from the graph, with a column for each input or with none.
void apply_description(const std::string& description, Network& network);

}  // namespace mlp::exchange
