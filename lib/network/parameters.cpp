#include "network/parameters.hpp"

#include <bit>
#include <limits>

namespace mlp {
namespace {

// On the bits and without an early exit, so that the loop vectorises and raises no exception.
template <class Bits, class T>
bool has_no_full_exponent(std::span<const T> values) {
  constexpr auto kExponent = std::bit_cast<Bits>(std::numeric_limits<T>::infinity());
  constexpr auto kOne = std::bit_cast<Bits>(std::numeric_limits<T>::min());
  Bits carries = 0;  // only a full exponent carries into the sign
  for (const T value : values) carries |= (std::bit_cast<Bits>(value) & kExponent) + kOne;
  return carries >> (8 * sizeof(T) - 1) == 0;
}

}  // namespace

bool all_finite(std::span<const float> values) {
  return has_no_full_exponent<std::uint32_t>(values);
}
bool all_finite(std::span<const double> values) {
  return has_no_full_exponent<std::uint64_t>(values);
}

Parameters Parameters::converted(Precision to) const {
  Parameters result(to, size());
  visit([&](auto from) {
    result.visit([&]<class T>(std::span<T> values) {
      std::transform(from.begin(), from.end(), values.begin(),
                     [](auto value) { return static_cast<T>(value); });
    });
  });
  return result;
}

bool Parameters::all_finite() const {
  return visit([](auto values) { return mlp::all_finite(values); });
}

void Parameters::set(Index at, double value) {
  visit([&]<class T>(std::span<T> values) { values[at] = static_cast<T>(value); });
}

}  // namespace mlp
