#pragma once

#include <memory>
#include <string>
#include <vector>

#include "table/limits.hpp"

namespace mlp::table {

// Bytes that grow in place. With a `folder` they lie in a nameless file there, and take next to no
// memory however many they are.
class Buffer {
 public:
  explicit Buffer(std::string folder = "");
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] char* data() const { return data_; }
  // Makes room for `bytes` in all, and returns data().
  char* reserve(Index bytes);

  // Has `fill` produce `count` values, which go at index `first`.
  template <class T, class Fill>
  void write(Index first, Index count, Fill fill) {
    constexpr Index kSize = sizeof(T);
    reserve((first + count) * kSize);
    if (!file_) return fill(reinterpret_cast<T*>(data_) + first);
    // Writing to the file is several times faster than writing through its mapping.
    staged_.resize(count * kSize);
    fill(reinterpret_cast<T*>(staged_.data()));
    write_staged(first * kSize);
  }

 private:
  class File;
  void write_staged(Index offset);

  std::string folder_;
  std::unique_ptr<File> file_;
  std::vector<char> staged_;
  char* data_ = nullptr;
  Index capacity_ = 0;
};

}  // namespace mlp::table
