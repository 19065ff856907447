// Networks from and to ONNX files. Failures throw client::Error.
#pragma once

#include <filesystem>

#include "exchange/network.hpp"

namespace mlp::exchange {

// Leaves the task empty where the file does not say, and may leave it as "classification".
Network read_onnx(const std::filesystem::path& path);

// The layers keep the network's precision; the two flags give that of the input and the output.
Bytes write_onnx(Network network, bool float64_input, bool float64_output);

// "output", "logits" or "probabilities"
std::string onnx_output_name(const Network& network);

}  // namespace mlp::exchange
