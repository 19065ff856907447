#pragma once

#include <cstddef>
#include <cstdlib>
#include <new>
#include <vector>

#include "core/index.hpp"

namespace mlp {

// Memory on a cache line, or null. Release it with std::free.
void* allocate_aligned(std::size_t bytes) noexcept;

template <class T>
struct AlignedAllocator {
  using value_type = T;

  AlignedAllocator() = default;
  template <class Other>
  explicit AlignedAllocator(const AlignedAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    void* memory = allocate_aligned(count * sizeof(T));
    if (memory == nullptr) throw std::bad_alloc();
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t /*count*/) { std::free(memory); }
  bool operator==(const AlignedAllocator&) const = default;
};

template <class T>
using Buffer = std::vector<T, AlignedAllocator<T>>;

// A row-major matrix in someone else's memory. Its users know its extents. With a stride of 0, one
// vector stands for every row.
template <class Float>
struct MatrixView {
  Float* data = nullptr;
  Index stride = 0;

  [[nodiscard]] Float* row(Index index) const { return data + index * stride; }
  [[nodiscard]] MatrixView from(Index first_row, Index first_column) const {
    return {row(first_row) + first_column, stride};
  }
  // NOLINTNEXTLINE(google-explicit-constructor): as float* converts to const float*
  operator MatrixView<const Float>() const { return {data, stride}; }
};

}  // namespace mlp
