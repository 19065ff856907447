#include "core/buffer.hpp"

#include <sys/mman.h>

namespace mlp {

void* allocate_aligned(std::size_t bytes) noexcept {
  constexpr std::size_t kLine = kLineValues * sizeof(float);
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  // Huge pages spare the shuffled gather a TLB miss a row, and spread weights evenly over the sets
  // of the L2 cache. From a quarter of a page on, the gain is worth the rounding.
  const bool huge = bytes >= kHugePage / 4;
  const std::size_t alignment = huge ? kHugePage : kLine;
  const std::size_t rounded = (std::max(bytes, kLine) + alignment - 1) / alignment * alignment;
  if (rounded < bytes) return nullptr;
  void* memory = std::aligned_alloc(alignment, rounded);
#ifdef MADV_HUGEPAGE
  if (huge && memory != nullptr) madvise(memory, rounded, MADV_HUGEPAGE);
#endif
  return memory;
}

}  // namespace mlp
