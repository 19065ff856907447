// Bytes at known positions, in a file or in memory.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "core/error.hpp"
#include "core/index.hpp"

namespace mlp::io {

// Throws MLP_ERROR_FILE: "`action`: the text of errno".
[[noreturn]] void fail_with_errno(const char* action);

// Runs `body`, and puts `place` before the message of any Error from it.
template <class Body>
decltype(auto) at_place(std::string_view place, Body&& body) {
  try {
    return body();
  } catch (const Error& error) {
    fail(error.status(), place, ": ", error.what());
  }
}

// Memory that is not cleared first, because a read is about to fill it.
struct FreeBytes {
  void operator()(std::byte* bytes) const { std::free(bytes); }
};
using Bytes = std::unique_ptr<std::byte, FreeBytes>;
Bytes allocate_bytes(Index size);

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }

 private:
  int number_;
};

// Any number of threads may read at once.
class Storage {
 public:
  virtual ~Storage() = default;

  [[nodiscard]] virtual Index size() const = 0;
  // Fills all of `bytes` or throws.
  virtual void read(Index offset, std::span<std::byte> bytes) const = 0;
  // Whether someone may have written to it since it was opened for reading.
  [[nodiscard]] virtual bool was_touched() const { return false; }
};

class WritableStorage : public Storage {
 public:
  virtual void write(Index offset, std::span<const std::byte> bytes) = 0;
  virtual void resize(Index size) = 0;
};

class FileStorage final : public WritableStorage {
 public:
  explicit FileStorage(Descriptor file = Descriptor()) : file_(std::move(file)) {}
  // For reading. Throws unless `path` is a regular file.
  static std::shared_ptr<FileStorage> open(const std::string& path);

  [[nodiscard]] int descriptor() const { return file_.get(); }
  [[nodiscard]] Index size() const override;
  void read(Index offset, std::span<std::byte> bytes) const override;
  void write(Index offset, std::span<const std::byte> bytes) override;
  void resize(Index size) override;
  [[nodiscard]] bool was_touched() const override;

 private:
  Descriptor file_;
  std::timespec modified_{};  // when it was opened
};

// The caller's bytes.
class BorrowedStorage final : public Storage {
 public:
  BorrowedStorage(const void* bytes, std::size_t size)
      : bytes_(static_cast<const std::byte*>(bytes), size) {}

  [[nodiscard]] Index size() const override { return std::ssize(bytes_); }
  void read(Index offset, std::span<std::byte> bytes) const override;

 private:
  std::span<const std::byte> bytes_;
};

// Grows as it is written.
class MemoryStorage final : public WritableStorage {
 public:
  [[nodiscard]] Index size() const override { return size_; }
  void read(Index offset, std::span<std::byte> bytes) const override;
  void write(Index offset, std::span<const std::byte> bytes) override;
  void resize(Index size) override;
  // The caller frees the bytes with std::free.
  [[nodiscard]] void* release() { return bytes_.release(); }

 private:
  Bytes bytes_;
  Index size_ = 0;
  Index capacity_ = 0;
};

}  // namespace mlp::io
