#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <set>

#include "exchange/tensor.hpp"

namespace mlp::exchange {

// Tensors that an ONNX model keeps in other files, which must lie in the model's folder or below.
class ExternalData {
 public:
  // "location", and optionally "offset" and "length" in bytes.
  using Entries = std::map<std::string, std::string>;

  explicit ExternalData(const std::filesystem::path& model);

  template <class List>
  List read(const Entries& entries, Index count) {
    constexpr Index kValueBytes = sizeof(typename List::value_type);
    std::ifstream file = open(entries, count, kValueBytes);
    List values(count);
    if (!file.read(reinterpret_cast<char*>(values.data()), count * kValueBytes)) {
      fail(MLP_ERROR_FILE, "cannot read '{}'", entries.at("location"));
    }
    return values;
  }

  [[nodiscard]] std::vector<std::string> files_read() const {
    return {files_.begin(), files_.end()};
  }

 private:
  [[nodiscard]] std::filesystem::path resolve(const std::string& location) const;
  // At the tensor's first byte, in a file that is long enough.
  std::ifstream open(Entries entries, Index count, Index value_bytes);

  std::filesystem::path folder_;
  std::set<std::string> files_;
  Index values_left_ = MLP_MAX_PARAMETERS;
};

}  // namespace mlp::exchange
