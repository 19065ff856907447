// The bytes of .npy files.
#pragma once

#include <string>
#include <vector>

namespace support {

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

inline std::string npy(const std::string& type, const std::string& shape, const std::string& values,
                       bool column_major = false) {
  const std::string header = "{'descr': '" + type +
                             "', 'fortran_order': " + (column_major ? "True" : "False") +
                             ", 'shape': (" + shape + "), }\n";
  return "\x93NUMPY" + std::string{1, 0, static_cast<char>(header.size()), 0} + header + values;
}

}  // namespace support
