// The contents of an array or an attribute. The caller holds an Hdf5Lock.
#pragma once

#include "io/hdf5/reader.hpp"

namespace mlp::io {

class Values {
 public:
  // Throws unless `array` is one, or if it draws on other files and may not.
  explicit Values(Node array);
  Values(const Node& owner, const std::string& attribute);

  [[nodiscard]] const Node& node() const { return node_; }  // or an attribute's owner
  [[nodiscard]] const std::string& place() const { return place_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] Index size() const { return saturated_product(shape_); }
  [[nodiscard]] hid_t type() const { return type_; }
  [[nodiscard]] hid_t creation_properties() const { return creation_; }  // of an array
  [[nodiscard]] H5T_class_t type_class() const { return H5Tget_class(type_); }
  [[nodiscard]] bool is_text() const { return type_class() == H5T_STRING; }
  [[nodiscard]] bool is_numeric() const;
  // "uint8", "float32", "text", ...
  [[nodiscard]] std::string type_name() const;
  // The narrowest that holds the stored type. Throws unless that is a number.
  [[nodiscard]] mlp_type number_type() const;

  void expect_shape(const Shape& expected) const;
  // Throws if the file declares more than it can hold, or if values were never written.
  void check_present() const;
  // The same, and throws unless all values fit in memory at `element_bytes` each.
  void check_loadable(Index element_bytes) const;

  // Throws for a number that `memory_type` cannot hold. Check first that the values are present.
  void read(hid_t memory_type, void* to) const;
  void read_rows(Range rows, hid_t memory_type, void* to) const;

  template <class T>
  [[nodiscard]] std::vector<T> numbers() const {
    check_numeric();
    check_loadable(sizeof(T));
    std::vector<T> values(size());
    read(native_type<T>(), values.data());
    return values;
  }
  [[nodiscard]] std::vector<std::string> texts() const;

  // The only value.
  template <class T>
  [[nodiscard]] T single() const {
    if (size() != 1) fail(MLP_ERROR_FORMAT, place_, " has ", size(), " values instead of one");
    if constexpr (std::is_same_v<T, std::string>) {
      return texts().front();
    } else {
      return numbers<T>().front();
    }
  }

  void check_numeric() const;

 private:
  void describe(const Id& space);
  void transfer(hid_t memory_type, hid_t memory_space, hid_t file_space, void* to) const;

  Node node_;
  std::string place_;
  Id attribute_;
  Id creation_;
  Id type_;
  Shape shape_;
};

// Empty unless there is such an attribute and it is one text.
std::string text_attribute(const Node& owner, const std::string& name);

// What GroupWriter::set wrote under `name`, if anything.
std::optional<Values> find_value(const Node& group, const std::string& name);

}  // namespace mlp::io
