#pragma once

#include <mlp/base.h>

#include <cstddef>
#include <cstdint>
#include <limits>

#include "core/index.hpp"

namespace mlp {

constexpr Index element_bytes(mlp_type type) {
  if (type == MLP_UINT8) return 1;
  return type == MLP_FLOAT32 ? 4 : 8;
}

// Calls `visit` with a value of the C++ type that `type` stands for.
template <class Visit>
decltype(auto) with_type(mlp_type type, Visit&& visit) {
  if (type == MLP_FLOAT32) return visit(float{});
  if (type == MLP_FLOAT64) return visit(double{});
  return visit(std::uint8_t{});
}

// A row-major array of any element type, in someone else's memory. No columns means no array.
template <class Void>
struct BasicArray {
  Void* data = nullptr;
  mlp_type type = MLP_FLOAT32;
  Index columns = 0;
  Index stride = 0;

  template <class T>
  [[nodiscard]] auto* row(Index index) const {
    using Element = std::conditional_t<std::is_const_v<Void>, const T, T>;
    return static_cast<Element*>(data) + index * stride;
  }
  [[nodiscard]] BasicArray from(Index first_row) const {
    if (data == nullptr) return *this;
    return {row<std::byte>(first_row * element_bytes(type)), type, columns, stride};
  }
  [[nodiscard]] double at(Index index, Index column) const {
    return with_type(type, [&]<class T>(T) { return static_cast<double>(row<T>(index)[column]); });
  }
  void set_row(Index index, const double* values) const {
    with_type(type, [&]<class T>(T) {
      for (Index column = 0; column < columns; ++column)
        row<T>(index)[column] = static_cast<T>(values[column]);
    });
  }
  // Does nothing to an absent array.
  void set_nan(Index index) const {
    if (data == nullptr) return;
    with_type(type, [&]<class T>(T) {
      std::fill_n(row<T>(index), columns, std::numeric_limits<T>::quiet_NaN());
    });
  }
  [[nodiscard]] Index row_bytes() const { return columns * element_bytes(type); }
};
using ArrayView = BasicArray<const void>;
using MutableArray = BasicArray<void>;

}  // namespace mlp
