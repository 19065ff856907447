#include "table/matrix.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "table/fail.hpp"

namespace mlp::table {
namespace {

Index size_of(mlp_type type) {
  return with_type(type, [](auto value) { return Index{sizeof(value)}; });
}

}  // namespace

mlp_type narrowest_type(std::span<const double> values) {
  // Adding 2^52 rounds to a whole number and leaves it in the low bits. Tests on bits vectorise.
  constexpr double kShift = 0x1p52;
  const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
  std::uint64_t not_bytes = 0;
  for (const double value : values) {
    const double shifted = value + kShift;
    not_bytes |= ((bits(shifted) ^ bits(kShift)) >> 8U) | (bits(shifted - kShift) ^ bits(value));
  }
  if (not_bytes == 0) return MLP_UINT8;
  const auto is_float = [](double value) {
    return std::isnan(value) || static_cast<float>(value) == value;
  };
  return std::all_of(values.begin(), values.end(), is_float) ? MLP_FLOAT32 : MLP_FLOAT64;
}

Matrix::Matrix(std::shared_ptr<const void> owner, const void* values, mlp_type type, Index rows,
               Index columns)
    : rows_(rows), columns_(columns), type_(type), owner_(std::move(owner)), borrowed_(values) {}

const void* Matrix::address(Index row, Index column) const {
  return static_cast<const char*>(data()) + (row * columns_ + column) * size_of(type_);
}

void* Matrix::reserve(Index bytes) {
  if (bytes > capacity_ || !own_) {
    capacity_ = std::max({bytes, capacity_ + capacity_ / 4, Index{1}});
    void* const grown = std::realloc(own_.get(), capacity_);
    if (grown == nullptr) throw std::bad_alloc();
    static_cast<void>(own_.release());
    own_.reset(grown);
  }
  if (owner_) {
    std::memcpy(own_.get(), borrowed_, rows_ * columns_ * size_of(type_));
    owner_.reset();
  }
  return own_.get();
}

void Matrix::widen(mlp_type type) {
  auto* const bytes = static_cast<char*>(reserve(rows_ * columns_ * size_of(type)));
  with_type(type_, [&]<class Narrow>(Narrow narrow) {
    with_type(type, [&]<class Wide>(Wide) {
      for (Index at = rows_ * columns_ - 1; at >= 0; --at) {
        std::memcpy(&narrow, bytes + at * sizeof(Narrow), sizeof(Narrow));
        const auto wide = static_cast<Wide>(narrow);
        std::memcpy(bytes + at * sizeof(Wide), &wide, sizeof(Wide));
      }
    });
  });
  type_ = type;
}

template <class Value>
void Matrix::add(std::span<const Value> values) {
  if (values.empty()) return;
  const Index held = rows_ * columns_;
  with_type(type_, [&]<class T>(T) {
    T* const to = static_cast<T*>(reserve((held + std::ssize(values)) * size_of(type_))) + held;
    std::transform(values.begin(), values.end(), to,
                   [](Value value) { return static_cast<T>(value); });
  });
  rows_ += std::ssize(values) / columns_;
  if (rows_ > MLP_MAX_ROWS)
    fail(MLP_ERROR_LIMIT, "more than the limit of {} rows", Index{MLP_MAX_ROWS});
}

void Matrix::append(std::span<const double> values) {
  if (type_ != MLP_FLOAT64) {
    if (const mlp_type needed = narrowest_type(values); needed > type_) widen(needed);
  }
  add(values);
}

void Matrix::append(std::span<const std::uint8_t> values) { add(values); }

void Matrix::set(Index row, Index column, double value) {
  with_type(type_, [&]<class T>(T) {
    static_cast<T*>(reserve(rows_ * columns_ * size_of(type_)))[row * columns_ + column] =
        static_cast<T>(value);
  });
}

void Matrix::keep_rows(const std::vector<bool>& keep) {
  const Index row_bytes = columns_ * size_of(type_);
  auto* const bytes = static_cast<char*>(reserve(rows_ * row_bytes));
  Index kept = 0;
  for (Index row = 0; row < rows_; ++row) {
    if (keep[row]) std::memmove(bytes + kept++ * row_bytes, bytes + row * row_bytes, row_bytes);
  }
  rows_ = kept;
}

}  // namespace mlp::table
