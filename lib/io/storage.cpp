#include "io/storage.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>

#include "core/buffer.hpp"

namespace mlp::io {
namespace {

[[noreturn]] void fail_truncated() { fail(MLP_ERROR_FORMAT, "the file is truncated"); }

}  // namespace

void fail_with_errno(const char* action) {
  fail(MLP_ERROR_FILE, action, ": ", std::generic_category().message(errno));
}

Bytes allocate_bytes(Index size) {
  // Huge pages are cleared anew for each allocation, which a short-lived chunk would not repay.
  constexpr Index kLarge = Index{16} << 20U;
  Bytes bytes(
      static_cast<std::byte*>(size < kLarge ? std::malloc(size + 1) : allocate_aligned(size)));
  if (!bytes) fail(MLP_ERROR_MEMORY, "out of memory for ", size, " bytes");
  return bytes;
}

Descriptor::~Descriptor() {
  if (is_open()) close(number_);
}

std::shared_ptr<FileStorage> FileStorage::open(const std::string& path) {
  // O_NONBLOCK, or opening a pipe would wait for a writer.
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (!file.is_open() || fstat(file.get(), &status) != 0) fail_with_errno("cannot open");
  if (S_ISDIR(status.st_mode)) fail(MLP_ERROR_FILE, "cannot open: it is a folder");
  if (!S_ISREG(status.st_mode)) fail(MLP_ERROR_FILE, "cannot read HDF5 from a pipe or a device");
  auto storage = std::make_shared<FileStorage>(std::move(file));
  storage->modified_ = status.st_mtim;
  return storage;
}

bool FileStorage::was_touched() const {
  struct stat status {};
  if (fstat(file_.get(), &status) != 0) fail_with_errno("cannot read");
  return status.st_mtim.tv_sec != modified_.tv_sec || status.st_mtim.tv_nsec != modified_.tv_nsec;
}

Index FileStorage::size() const {
  struct stat status {};
  if (fstat(file_.get(), &status) != 0) fail_with_errno("cannot read");
  return status.st_size;
}

void FileStorage::read(Index offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pread(file_.get(), bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_with_errno("cannot read");
    if (count == 0) fail_truncated();
    offset += count;
    bytes = bytes.subspan(count);
  }
}

void FileStorage::write(Index offset, std::span<const std::byte> bytes) {
  // The disk starts on each finished stretch at once, so that little is left for the final flush.
  constexpr Index kStretch = Index{16} << 20U;
  if (const Index done = offset / kStretch;
      done < (offset + std::ssize(bytes)) / kStretch && done > 0)
    sync_file_range(file_.get(), (done - 1) * kStretch, kStretch, SYNC_FILE_RANGE_WRITE);
  while (!bytes.empty()) {
    const ssize_t count = pwrite(file_.get(), bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_with_errno("cannot write");
    offset += count;
    bytes = bytes.subspan(count);
  }
}

void FileStorage::resize(Index size) {
  if (size != this->size() && ftruncate(file_.get(), size) != 0) fail_with_errno("cannot write");
}

void BorrowedStorage::read(Index offset, std::span<std::byte> bytes) const {
  if (offset < 0 || std::ssize(bytes) > size() - offset) fail_truncated();
  std::copy_n(bytes_.begin() + offset, bytes.size(), bytes.begin());
}

void MemoryStorage::read(Index offset, std::span<std::byte> bytes) const {
  BorrowedStorage(bytes_.get(), size_).read(offset, bytes);
}

void MemoryStorage::write(Index offset, std::span<const std::byte> bytes) {
  resize(std::max(size_, offset + std::ssize(bytes)));
  std::copy(bytes.begin(), bytes.end(), bytes_.get() + offset);
}

void MemoryStorage::resize(Index size) {
  if (size > capacity_) {
    Bytes larger = allocate_bytes(2 * size);
    std::copy_n(bytes_.get(), size_, larger.get());
    bytes_ = std::move(larger);
    capacity_ = 2 * size;
  }
  if (size > size_) std::memset(bytes_.get() + size_, 0, size - size_);
  size_ = size;
}

}  // namespace mlp::io
