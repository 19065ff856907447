// Storage for weights. Moving a large model about costs mostly page faults, and mlp_alloc asks for
// huge pages.
#pragma once

#include <mlp/base.h>

#include <new>
#include <vector>

namespace mlp::exchange {

template <class Value>
struct Allocator {
  using value_type = Value;

  Value* allocate(std::size_t count) {
    void* memory = mlp_alloc(count * sizeof(Value));
    if (memory == nullptr) throw std::bad_alloc();
    return static_cast<Value*>(memory);
  }
  void deallocate(Value* memory, std::size_t /*count*/) { mlp_free(memory); }
  bool operator==(const Allocator&) const = default;
};

using Floats = std::vector<float, Allocator<float>>;
using Bytes = std::vector<char, Allocator<char>>;

}  // namespace mlp::exchange
