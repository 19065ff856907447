// A network from an ONNX or Keras file as a libmlp model. Failures throw client::Error.
#pragma once

#include "exchange/tensor.hpp"

namespace mlp::exchange {

// What the user knows beyond the file. Anything empty is left to the file.
struct ImportRequest {
  std::string task;
  bool probabilities = false;  // end with a softmax or sigmoid, though the source does not
  Texts features;
  Texts targets;
  Texts classes;
};

struct Imported {
  client::Model model;
  bool task_is_guessed = false;  // nothing said whether the outputs are values or class scores
  Texts data_files;              // read besides the model's own file
};

// The file's content decides the format, whatever its name.
Imported import_model(const std::string& path, const ImportRequest& request);

}  // namespace mlp::exchange
