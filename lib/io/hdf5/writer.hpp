// Writes HDF5 in which every byte that matters is under a checksum.
#pragma once

#include <functional>

#include "io/hdf5/driver.hpp"

namespace mlp::io {

// Rows in each chunk of an array of `rows` rows.
Index chunk_rows_for(Index rows, Index row_bytes);

// Takes the rows of one array in order.
class ArrayWriter {
 public:
  ArrayWriter(const Driver& driver, hid_t group, const std::string& name, hid_t type,
              const Shape& shape, Index chunk_rows);

  // `stride` is in bytes; 0 means that the rows are adjacent.
  void append(const void* rows, Index count, Index stride = 0);

 private:
  void write_chunk();

  const Driver& driver_;
  Id array_;
  Index row_bytes_;
  Index chunk_rows_;
  Index rows_left_;
  std::vector<hsize_t> corner_;  // of the chunk being filled
  Bytes chunk_;
  Index filled_rows_ = 0;
};

class GroupWriter {
 public:
  GroupWriter(const Driver& driver, Id group) : driver_(driver), group_(std::move(group)) {}

  [[nodiscard]] GroupWriter group(const std::string& name) const;

  // Attributes. A long text becomes an array of one, since HDF5 checksums no large attribute.
  void set(const std::string& name, std::int64_t value) const;
  void set(const std::string& name, double value) const;
  void set(const std::string& name, std::string_view text) const;

  // `chunk_rows` 0 leaves the choice to chunk_rows_for.
  [[nodiscard]] ArrayWriter array(const std::string& name, hid_t type, const Shape& shape,
                                  Index chunk_rows = 0) const {
    return {driver_, group_, name, type, shape, chunk_rows};
  }
  template <class T>
  void write(const std::string& name, const T* values, const Shape& shape) const {
    array(name, native_type<T>(), shape).append(values, shape.front());
  }
  // An empty list is left out.
  void write(const std::string& name, const auto& list) const {
    if (!list.empty()) write(name, list.data(), {std::ssize(list)});
  }
  void write_texts(const std::string& name, std::span<const std::string_view> texts) const;

 private:
  void set_attribute(const std::string& name, hid_t type, const void* value) const;

  const Driver& driver_;
  Id group_;
};

// Makes a whole file of what `fill` puts in the root group.
void write_hdf5(WritableStorage& storage, const std::function<void(const GroupWriter&)>& fill);

}  // namespace mlp::io
