// Anyone's HDF5 file as named arrays.
#pragma once

#include "io/foreign/loaded_array.hpp"

namespace mlp::io {

class Archive {
 public:
  struct Entry {
    std::string name;
    std::string summary;
  };

  Archive(const std::string& path, bool allow_external);
  explicit Archive(std::shared_ptr<const Storage> storage);

  // Made on first use, since it visits every object in the file.
  [[nodiscard]] const std::vector<Entry>& entries() const;
  [[nodiscard]] LoadedArray read(const std::string& name) const;
  [[nodiscard]] std::optional<LoadedArray> read_attribute(const std::string& object,
                                                          const std::string& name) const;

 private:
  // Runs `body` under the lock, with the file's name before any error.
  auto in_file(const auto& body) const {
    const Hdf5Lock lock;
    return at_place(name_, body);
  }

  std::string name_;
  Node root_;
  mutable std::optional<std::vector<Entry>> entries_;
};

}  // namespace mlp::io
