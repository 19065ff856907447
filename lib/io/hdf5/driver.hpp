#pragma once

#include <exception>
#include <optional>

#include "io/hdf5/hdf5.hpp"
#include "io/storage.hpp"

namespace mlp::io {

// Lets HDF5 work on a Storage, which must outlive it as it must outlive the HDF5 file. HDF5's own
// drivers will not do: after a failed write the process crashes at exit, the one for memory needs
// the whole file there, and the one for files takes locks that fail on NFS.
class Driver {
 public:
  explicit Driver(const Storage& storage);
  explicit Driver(WritableStorage& storage);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver();

  // File access properties for H5Fopen or H5Fcreate, which then ignore the file's name.
  [[nodiscard]] Id access();
  // HDF5 is told that every write succeeded. This throws if one did not.
  void check_writes() const;
  // Where in the storage the chunk that starts at `corner` lies, or nothing if its size is not
  // `bytes`. HDF5 has a call for this, but one that walks the whole index for each chunk.
  std::optional<Index> locate_chunk(hid_t array, const hsize_t* corner, std::span<std::byte> bytes);

 private:
  struct Callbacks;

  const Storage& storage_;
  WritableStorage* writable_ = nullptr;
  hid_t class_id_;
  std::exception_ptr write_error_;
  const void* probe_ = nullptr;  // a read into this buffer only has its address noted
  std::optional<Index> probed_address_;
};

}  // namespace mlp::io
