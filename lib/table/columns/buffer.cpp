#include "table/columns/buffer.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <thread>

#include "table/fail.hpp"

namespace mlp::table {

// Pages that are read through a mapping count as the process's memory until the system runs short.
// libmlp reads the whole mapping in one call, so a thread hands the pages back meanwhile.
class Buffer::File {
 public:
  explicit File(const std::string& folder) : folder_(folder) {
    std::string name = folder + "/.mlp-rows-XXXXXX";
    descriptor_ = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor_ < 0) refuse(errno);
    unlink(name.c_str());
    releaser_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        const std::lock_guard lock(mutex_);
        if (size_ > 0) madvise(mapping_, size_, MADV_DONTNEED);
      }
    });
  }

  ~File() {
    releaser_ = {};
    if (size_ > 0) munmap(mapping_, size_);
    close(descriptor_);
  }

  // The space is claimed now, because a full disk would later end the process with SIGBUS.
  void* grow(Index size) {
    if (const int error = posix_fallocate(descriptor_, size_, size - size_)) refuse(error);
    void* const mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
    if (mapping == MAP_FAILED) refuse(errno);
    const std::lock_guard lock(mutex_);
    if (size_ > 0) munmap(mapping_, size_);
    size_ = size;
    return mapping_ = mapping;
  }

  void write(const std::vector<char>& bytes, Index offset) const {
    for (Index done = 0; done < std::ssize(bytes);) {
      const Index count = pwrite(descriptor_, &bytes[done], bytes.size() - done, offset + done);
      if (count < 0) refuse(errno);
      done += count;
    }
  }

 private:
  [[noreturn]] void refuse(int error) const {
    fail(MLP_ERROR_FILE, "cannot keep the rows in a temporary file in {}: {}", folder_,
         std::strerror(error));
  }

  const std::string& folder_;
  int descriptor_ = -1;
  std::mutex mutex_;
  void* mapping_ = nullptr;
  Index size_ = 0;
  std::jthread releaser_;
};

Buffer::Buffer(std::string folder)
    : folder_(std::move(folder)),
      file_(folder_.empty() ? nullptr : std::make_unique<File>(folder_)) {}

Buffer::~Buffer() {
  if (!file_) std::free(data_);
}

char* Buffer::reserve(Index bytes) {
  if (bytes <= capacity_ && data_ != nullptr) return data_;
  const Index capacity = std::max({bytes, capacity_ + capacity_ / 4, Index{1}});
  // realloc moves a large block by remapping its pages, so growing never needs twice the memory.
  void* const grown = file_ ? file_->grow(capacity) : std::realloc(data_, capacity);
  if (grown == nullptr) throw std::bad_alloc();
  capacity_ = capacity;
  return data_ = static_cast<char*>(grown);
}

void Buffer::write_staged(Index offset) { file_->write(staged_, offset); }

}  // namespace mlp::table
