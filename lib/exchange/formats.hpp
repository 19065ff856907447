// The readers and the writer of each foreign format. Failures throw client::Error.
#pragma once

#include <filesystem>

#include "exchange/network.hpp"

namespace mlp::exchange {

// Each leaves the task empty where the file does not say, and may leave it as "classification".
Network read_onnx(const std::filesystem::path& path);
Network read_keras_h5(const std::filesystem::path& path);
Network read_keras_zip(const std::filesystem::path& path);

enum class Precision {
  automatic,  // float64 on a side whose scaling float32 would spoil
  float32,
  float64
};

struct OnnxFile {
  Bytes bytes;
  bool float64_input = false;
  bool float64_output = false;
  std::string output_name;
};

// `precision` is the type of the graph's input and output; the layers are always float32.
OnnxFile write_onnx(Network network, Precision precision);

}  // namespace mlp::exchange
