#pragma once

#include <filesystem>

#include "exchange/tensor.hpp"

struct zip;

namespace mlp::exchange {

class ZipReader {
 public:
  explicit ZipReader(const std::filesystem::path& path);

  [[nodiscard]] bool has(const char* member) const;
  // The unpacked bytes, which must pass their checksum and be no more than `limit`.
  [[nodiscard]] Bytes read(const char* member, std::uint64_t limit) const;

 private:
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::uint64_t file_bytes_;
};

}  // namespace mlp::exchange
