#pragma once

#include <atomic>

#include "io/hdf5/values.hpp"

namespace mlp::io {

// Reads runs of rows from one array, as `memory_type`.
//
// Arrays as libmlp writes them are read straight from the storage into the caller's memory. That
// needs no lock and no call of HDF5, so a thread that reads ahead cannot collide with a host that
// is using HDF5 itself. All other arrays go through HDF5.
//
// A file that is overwritten in place meanwhile is an error. One that is only touched is not, as
// long as each block still has the checksum that it had at its first reading.
class RowReader {
 public:
  // For the rows `wanted` only. The caller holds an Hdf5Lock, and has checked that they are
  // present.
  RowReader(Values array, hid_t memory_type, Range wanted);

  // Rows that are stored together; the first block starts at the array's first row.
  [[nodiscard]] Index block_rows() const { return block_rows_; }
  // Any thread may call it.
  void read(Range rows, void* to) const;

 private:
  bool locate_blocks(const Values& array, Range wanted);
  void check_untouched() const;
  void read_block(Index block, std::byte* to) const;

  std::string place_;
  hid_t memory_type_;
  Index row_bytes_;
  Index block_rows_;
  std::optional<Values> indirect_;
  std::shared_ptr<const Storage> storage_;
  Index first_block_ = 0;
  std::vector<Index> addresses_;                       // of the blocks from that one on
  mutable std::vector<std::atomic<Index>> checksums_;  // of those blocks, plus 1; 0 before any read
};

}  // namespace mlp::io
