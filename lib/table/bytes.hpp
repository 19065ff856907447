#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "table/limits.hpp"

struct gzFile_s;

namespace mlp::table {

// The bytes of a file or a pipe, read once from the start, and unpacked if they are gzipped.
class ByteStream {
 public:
  explicit ByteStream(const std::string& path);

  [[nodiscard]] const std::string& path() const { return path_; }
  // Up to `size` of the next bytes, which stay unread.
  std::string_view peek(Index size);
  // Returns less than `size` only at the end.
  Index read(char* to, Index size);

 private:
  Index read_file(char* to, Index size);

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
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
