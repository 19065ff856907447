// A model as an ONNX file or as source code. Failures throw client::Error.
#pragma once

#include <filesystem>

#include "exchange/tensor.hpp"

namespace mlp::exchange {

struct Exported {
  Bytes bytes;
  std::string summary;  // how to call it
};

// The arguments are those of mlp_export_memory, with an empty `precision` for NULL.
Exported export_model(const mlp_model* model, const std::filesystem::path& path,
                      const std::string& precision, bool offload);

}  // namespace mlp::exchange
