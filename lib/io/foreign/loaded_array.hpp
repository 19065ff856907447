#pragma once

#include "io/hdf5/values.hpp"

namespace mlp::io {

// Numbers or texts in memory, row-major.
struct LoadedArray {
  Shape shape;
  std::optional<mlp_type> type;  // none for texts
  Bytes numbers;
  std::vector<std::string> texts;

  [[nodiscard]] Index size() const { return saturated_product(shape); }
  template <class T>
  [[nodiscard]] std::span<T> as() const {
    return {reinterpret_cast<T*>(numbers.get()), static_cast<std::size_t>(size())};
  }
};

// The values as they are stored. The caller holds an Hdf5Lock.
LoadedArray load_plain(const Values& values);
LoadedArray load_numbers(const Values& values, mlp_type type);

}  // namespace mlp::io
