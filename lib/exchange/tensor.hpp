// Arrays of any shape. Their elements are constants, or the units of a network that is being read.
#pragma once

#include <algorithm>
#include <new>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "exchange/errors.hpp"

namespace mlp::exchange {

// Moving a large model about costs mostly page faults, and mlp_alloc asks for huge pages.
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

using Index = std::int64_t;
using Bytes = std::vector<char, Allocator<char>>;
using Floats = std::vector<float, Allocator<float>>;
using Doubles = std::vector<double>;
using Integers = std::vector<Index>;
using Texts = std::vector<std::string>;
using Shape = Integers;

constexpr std::size_t kMaxRank = 32;

// Maps x to (x - centre) * gain + shift. The centre is kept apart from the shift so that an offset
// such as 1e9 reaches the model's scaling without rounding.
struct Affine {
  double centre = 0;
  double gain = 1;
  double shift = 0;

  [[nodiscard]] Affine then(const Affine& next) const;
  [[nodiscard]] Affine inverse() const { return {shift, 1 / gain, centre}; }
  [[nodiscard]] double operator()(double x) const { return (x - centre) * gain + shift; }
  bool operator==(const Affine&) const = default;
};

// One number for each row of data: `map` applied to a column of a node's result.
struct Unit {
  Index node = 0;
  Index column = 0;
  Affine map;

  bool operator==(const Unit&) const = default;
};
using Units = std::vector<Unit>;

struct Tensor {
  Shape shape;
  std::variant<Doubles, Floats, Integers, Texts, Units> elements;

  template <class List>
  [[nodiscard]] bool holds() const {
    return std::holds_alternative<List>(elements);
  }
  // These four throw if the elements are of another kind.
  [[nodiscard]] const Units& units() const;
  [[nodiscard]] Integers integers() const;
  [[nodiscard]] Doubles numbers() const;
  [[nodiscard]] double number() const;
  // Numbers are written out.
  [[nodiscard]] Texts texts() const;
  bool operator==(const Tensor&) const = default;
};

template <class List>
Tensor list(List elements) {
  return {{std::ssize(elements)}, std::move(elements)};
}
inline Tensor scalar(double value) { return {{}, Doubles{value}}; }
inline Tensor integer(Index value) { return {{}, Integers{value}}; }

template <class List>
bool all_equal(const List& values, const typename List::value_type& wanted) {
  return std::ranges::count(values, wanted) == std::ssize(values);
}

// From `first` up to, but without, `end`.
Integers range(Index first, Index end);
// The number that a person most likely wrote, if it was stored as `value`: 0.2 for 0.2F.
double as_written(float value);

// The count of elements. Throws if an extent is negative or the product overflows.
Index size_of(std::span<const Index> shape);
// An axis that may count from the end, as an index. Throws if there is no such axis.
Index axis_index(Index axis, std::size_t rank);

// These do what NumPy's functions of the same names do.
Tensor broadcast_to(const Tensor& tensor, const Shape& shape);
Tensor transpose(const Tensor& tensor, const Integers& axes);
Tensor take(const Tensor& tensor, const Integers& indices, Index axis);
Tensor concatenate(std::span<const Tensor* const> parts, Index axis);

}  // namespace mlp::exchange
