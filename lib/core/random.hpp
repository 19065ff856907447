#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <utility>

#include "core/index.hpp"

namespace mlp {

// Each use of the seed draws from a stream of its own, keyed by a counter such as the epoch, so a
// resumed run needs no stored generator state.
enum class Stream : std::uint64_t { weights, validation, rows, blocks, dropout, sample };

// SplitMix64. The standard library's distributions differ between vendors; these do not.
class Random {
 public:
  Random(std::int64_t seed, Stream stream, Index counter = 0, Index part = 0)
      : state_(static_cast<std::uint64_t>(seed)) {
    for (const auto key : {static_cast<Index>(stream), counter, part}) {
      state_ = next() ^ static_cast<std::uint64_t>(key);
    }
    state_ = next();
  }

  // The sequence of `key`, from draw `position` on.
  Random(std::uint64_t key, Index position) : state_(key + kStep * position) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += kStep;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
  }

  // From 0 to limit - 1.
  Index below(Index limit) {
    return static_cast<Index>((static_cast<__uint128_t>(next()) *
                               static_cast<__uint128_t>(static_cast<std::uint64_t>(limit))) >>
                              64U);
  }

  // On [0, 1).
  double uniform() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  // Moves a uniform draw of `count` items, in random order, to the front.
  template <class T>
  void draw(std::span<T> items, Index count) {
    for (Index i = 0; i < count; ++i) std::swap(items[i], items[i + below(std::ssize(items) - i)]);
  }

  template <class T>
  void shuffle(std::span<T> items) {
    draw(items, std::ssize(items));
  }

 private:
  static constexpr std::uint64_t kStep = 0x9e3779b97f4a7c15U;

  std::uint64_t state_;
};

}  // namespace mlp
