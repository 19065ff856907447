#include "table/columns/matrix.hpp"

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

bool are_floats(std::span<const double> values) {
  double differs = 0;  // GCC vectorises this with a double, and not with a bool
  for (const double value : values) {
    differs = std::abs(static_cast<float>(value) - value) > 0 ? 1 : differs;
  }
  return differs == 0;
}

// Adds the NaNs among whole rows to the count of each column.
template <class T>
void add_gaps(const T* values, Index size, std::vector<Index>& gaps) {
  if constexpr (std::is_floating_point_v<T>) {
    // Several rows are counted side by side, so that the loop vectorises however narrow they are.
    const Index stretch = std::ssize(gaps) * std::max<Index>(1, 256 / std::ssize(gaps));
    std::vector<std::uint32_t> counts(stretch);
    for (Index first = 0; first < size; first += stretch) {
      for (Index at = 0, end = std::min(stretch, size - first); at < end; ++at)
        counts[at] += std::isnan(values[first + at]) ? 1 : 0;
    }
    for (Index at = 0; at < stretch; ++at) gaps[at % gaps.size()] += counts[at];
  }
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
  return are_floats(values) ? MLP_FLOAT32 : MLP_FLOAT64;
}

Matrix::Matrix(std::shared_ptr<const void> owner, const void* values, mlp_type type, Index rows,
               Index columns)
    : rows_(rows), columns_(columns), type_(type), owner_(std::move(owner)), borrowed_(values) {}

const void* Matrix::address(Index row, Index column) const {
  return static_cast<const char*>(data()) + (row * columns_ + column) * size_of(type_);
}

void* Matrix::reserve(Index bytes) {
  char* const own = own_.reserve(bytes);
  if (owner_) {
    std::memcpy(own, borrowed_, rows_ * columns_ * size_of(type_));
    owner_.reset();
  }
  return own;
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

void Matrix::append(std::span<const double> values) {
  if (values.empty()) return;
  if (rows_ == 0 && !folder().empty()) gaps_.assign(columns_, 0);
  if (type_ == MLP_UINT8 || (type_ == MLP_FLOAT32 && !are_floats(values))) {
    if (const mlp_type needed = narrowest_type(values); needed > type_) widen(needed);
  }
  reserve(rows_ * columns_ * size_of(type_));
  with_type(type_, [&]<class T>(T) {
    own_.write<T>(rows_ * columns_, std::ssize(values), [&](T* to) {
      std::transform(values.begin(), values.end(), to,
                     [](double value) { return static_cast<T>(value); });
      if (!gaps_.empty()) add_gaps(to, std::ssize(values), gaps_);
    });
  });
  rows_ += std::ssize(values) / columns_;
  if (rows_ > MLP_MAX_ROWS)
    fail(MLP_ERROR_LIMIT, "more than the limit of {} rows", Index{MLP_MAX_ROWS});
}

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
  gaps_.clear();
}

std::vector<Index> Matrix::count_gaps() const {
  if (!gaps_.empty()) return gaps_;
  std::vector<Index> gaps(columns_);
  with_type(type_,
            [&]<class T>(T) { add_gaps(static_cast<const T*>(data()), rows_ * columns_, gaps); });
  return gaps;
}

}  // namespace mlp::table
