#pragma once

#include <span>
#include <variant>

#include "core/buffer.hpp"
#include "formulas/kinds.hpp"

namespace mlp {

// Calls `visit` with a float or a double.
template <class Visit>
decltype(auto) with_precision(Precision precision, Visit&& visit) {
  return precision == Precision::float32 ? visit(float{}) : visit(double{});
}

// Weights in either precision, or anything with a value per weight: a gradient, an optimizer's
// moment. The graph says where each lies. Padding is zero and stays zero.
class Parameters {
 public:
  Parameters() = default;
  // All zero.
  Parameters(Precision precision, Index size) {
    with_precision(precision, [&]<class T>(T) { values_.emplace<Buffer<T>>(size); });
  }

  // Calls `use` with the values, as a span of their own type.
  template <class Use>
  decltype(auto) visit(Use&& use) {
    return std::visit([&](auto& buffer) { return use(std::span(buffer)); }, values_);
  }
  template <class Use>
  decltype(auto) visit(Use&& use) const {
    return std::visit([&](const auto& buffer) { return use(std::span(buffer)); }, values_);
  }
  // T must be the values' own type.
  template <class T>
  [[nodiscard]] T* data() {
    return std::get<Buffer<T>>(values_).data();
  }
  template <class T>
  [[nodiscard]] const T* data() const {
    return std::get<Buffer<T>>(values_).data();
  }

  [[nodiscard]] Precision precision() const { return static_cast<Precision>(values_.index()); }
  [[nodiscard]] Index size() const {
    return std::visit([](const auto& buffer) { return std::ssize(buffer); }, values_);
  }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] Parameters zeros() const { return {precision(), size()}; }
  [[nodiscard]] Parameters converted(Precision to) const;
  [[nodiscard]] bool all_finite() const;
  void set(Index at, double value);

  bool operator==(const Parameters&) const = default;

 private:
  std::variant<Buffer<float>, Buffer<double>> values_;
};

bool all_finite(std::span<const float> values);
bool all_finite(std::span<const double> values);

}  // namespace mlp
