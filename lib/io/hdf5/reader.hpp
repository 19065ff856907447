// Finds things in an HDF5 file that nobody vouches for. The caller holds an Hdf5Lock.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "io/hdf5/driver.hpp"

namespace mlp::io {

[[nodiscard]] bool has_hdf5_signature(const Storage& storage);

// Stays open for as long as anything found in it lives.
struct InputFile {
  std::shared_ptr<const Storage> storage;
  std::unique_ptr<Driver> driver;  // none if the file may refer to others
  Id access;                       // for links and arrays
  Id id;

  [[nodiscard]] bool allows_external() const { return !driver; }
};

// A group or an array.
class Node {
 public:
  // The root of a file that may not refer to others.
  explicit Node(std::shared_ptr<const Storage> storage);
  // The root of one that may.
  static Node open_with_external(const std::string& path);
  Node(std::shared_ptr<const InputFile> file, Id id, std::string path);

  [[nodiscard]] const std::shared_ptr<const InputFile>& file() const { return file_; }
  [[nodiscard]] hid_t id() const { return id_; }
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool is_array() const { return H5Iget_type(id_) == H5I_DATASET; }

  // `name` may have several steps. find() gives nothing where at() throws.
  [[nodiscard]] std::optional<Node> find(const std::string& name) const;
  [[nodiscard]] Node at(const std::string& name) const;
  [[nodiscard]] bool has_attribute(const std::string& name) const;

  // In alphabetical order. Descendants are named by their paths from here, and not looked for
  // behind soft or external links.
  [[nodiscard]] std::vector<std::string> child_names() const;
  [[nodiscard]] std::vector<std::string> descendant_names() const;
  [[nodiscard]] std::vector<std::string> attribute_names() const;

 private:
  [[nodiscard]] std::string path_of(const std::string& name) const;

  std::shared_ptr<const InputFile> file_;
  Id id_;
  std::string path_;
};

// Thrown where a file refers to another, and may not.
[[noreturn]] void fail_external(std::string_view how, std::string_view other_file);

}  // namespace mlp::io
