#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "table/limits.hpp"

namespace mlp::table {

// The bytes of a file or a pipe, read once from the start, and unpacked if they are gzipped.
class ByteStream {
 public:
  explicit ByteStream(const std::string& path);
  // Of any other source, which returns less than `size` only at its end.
  using Reader = std::function<Index(char* to, Index size)>;
  ByteStream(std::string path, Reader reader)
      : path_(std::move(path)), reader_(std::move(reader)) {}

  [[nodiscard]] const std::string& path() const { return path_; }
  // Up to `size` of the next bytes, which stay unread.
  std::string_view peek(Index size);
  // Returns less than `size` only at the end.
  Index read(char* to, Index size);

 private:
  std::string path_;
  Reader reader_;
  std::string peeked_;
};

// Text from one encoding into UTF-8.
class Decoder {
 public:
  explicit Decoder(const std::string& encoding);

  // Moves the whole characters of `bytes` to the end of `text`. Returns false at an invalid one.
  bool decode(std::string& bytes, std::string& text);

 private:
  std::unique_ptr<void, int (*)(void*)> converter_;
};

}  // namespace mlp::table
