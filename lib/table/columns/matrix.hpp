#pragma once

#include <mlp/base.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "table/columns/buffer.hpp"

namespace mlp::table {

// Calls `function` with a value of the C++ type for `type`.
template <class Function>
decltype(auto) with_type(mlp_type type, Function&& function) {
  if (type == MLP_UINT8) return function(std::uint8_t{});
  return type == MLP_FLOAT32 ? function(float{}) : function(double{});
}

// The narrowest type that holds all of `values` exactly.
mlp_type narrowest_type(std::span<const double> values);

// Row-major numbers that grow in place, in the narrowest type that holds them exactly.
class Matrix {
 public:
  // `folder` is as for a Buffer.
  explicit Matrix(Index columns, const std::string& folder = "")
      : columns_(columns), own_(folder) {}
  // Over values that `owner` keeps alive. They are copied before they are changed.
  Matrix(std::shared_ptr<const void> owner, const void* values, mlp_type type, Index rows,
         Index columns);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] mlp_type type() const { return type_; }
  [[nodiscard]] const std::string& folder() const { return own_.folder(); }
  [[nodiscard]] const void* address(Index row, Index column) const;
  [[nodiscard]] double at(Index row, Index column) const {
    return with_type(type_, [&]<class T>(T) -> double {
      return static_cast<const T*>(data())[row * columns_ + column];
    });
  }

  // Adds whole rows.
  void append(std::span<const double> values);
  // `value` must fit the type.
  void set(Index row, Index column, double value);
  // Drops the rows for which `keep` is false.
  void keep_rows(const std::vector<bool>& keep);
  // The number of NaNs in each column.
  [[nodiscard]] std::vector<Index> count_gaps() const;

 private:
  [[nodiscard]] const void* data() const { return owner_ ? borrowed_ : own_.data(); }
  void* reserve(Index bytes);
  void widen(mlp_type type);

  Index rows_ = 0;
  Index columns_;
  mlp_type type_ = MLP_UINT8;
  Buffer own_;
  // Counted as rows come in, since a matrix in a file is slow to go through again; else empty.
  std::vector<Index> gaps_;
  std::shared_ptr<const void> owner_;
  const void* borrowed_ = nullptr;
};

}  // namespace mlp::table
