#include "io/hdf5/fletcher32.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/hdf5/fletcher32.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Over n 16-bit words w, the checksum is sum(w[i]) and sum((n - i) * w[i]), both modulo 65535.
// HDF5's words are big-endian. Swapping bytes multiplies by 256 modulo 65535, so the sums are taken
// over little-endian words, and their bytes swapped at the end.

HWY_BEFORE_NAMESPACE();
namespace mlp::io::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Adds as many whole vectors as there are to the two sums, and returns the bytes that they took.
std::size_t add_vectors(const std::byte* bytes, std::size_t size, std::uint64_t& plain,
                        std::uint64_t& weighted) {
  constexpr std::size_t kMostLanes = 16;
  constexpr std::size_t kMostSteps = 360;  // 65535 * 360 * 361 / 2 fits 32 bits
  const hn::CappedTag<std::uint32_t, kMostLanes> d;
  const std::size_t lanes = hn::Lanes(d);
  const std::size_t vector_bytes = lanes * sizeof(std::uint32_t);
  std::size_t done = 0;
  while (const std::size_t steps = std::min(kMostSteps, (size - done) / vector_bytes)) {
    // Each lane holds two words. The sum of its running sums weights a step by those left.
    auto even = hn::Zero(d);
    auto odd = hn::Zero(d);
    auto even_running = hn::Zero(d);
    auto odd_running = hn::Zero(d);
    for (std::size_t step = 0; step < steps; ++step, done += vector_bytes) {
      const auto pairs = hn::LoadU(d, reinterpret_cast<const std::uint32_t*>(bytes + done));
      even = hn::Add(even, hn::And(pairs, hn::Set(d, 0xffffU)));
      odd = hn::Add(odd, hn::ShiftRight<16>(pairs));
      even_running = hn::Add(even_running, even);
      odd_running = hn::Add(odd_running, odd);
    }
    std::array<std::array<std::uint32_t, kMostLanes>, 4> sums;
    hn::StoreU(even, d, sums[0].data());
    hn::StoreU(odd, d, sums[1].data());
    hn::StoreU(even_running, d, sums[2].data());
    hn::StoreU(odd_running, d, sums[3].data());
    weighted += plain * steps * 2 * lanes;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const std::uint64_t both = std::uint64_t{sums[0][lane]} + sums[1][lane];
      const std::uint64_t running = std::uint64_t{sums[2][lane]} + sums[3][lane];
      plain += both;
      weighted += 2 * lanes * running - 2 * lane * both - sums[1][lane];
    }
    plain = plain == 0 ? 0 : (plain - 1) % 65535 + 1;
    weighted %= 65535;
  }
  return done;
}

}  // namespace mlp::io::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mlp::io {

static_assert(std::endian::native == std::endian::little);

HWY_EXPORT(add_vectors);

Checksum fletcher32(std::span<const std::byte> bytes) {
  std::uint64_t plain = 0;
  std::uint64_t weighted = 0;
  for (std::size_t at =
           HWY_DYNAMIC_DISPATCH(add_vectors)(bytes.data(), bytes.size(), plain, weighted);
       at < bytes.size(); at += 2) {
    std::uint16_t word = 0;
    std::memcpy(&word, &bytes[at], std::min(sizeof(word), bytes.size() - at));
    plain += word;
    weighted += plain;
  }
  // HDF5 writes a multiple of 65535 as 65535, unless every word is zero.
  if (plain == 0) return {};
  const std::uint64_t low = (plain + 65534) % 65535 + 1;
  const std::uint64_t high = (weighted + 65534) % 65535 + 1;
  const auto byte = [](std::uint64_t value) { return static_cast<std::byte>(value); };
  return {byte(low >> 8U), byte(low), byte(high >> 8U), byte(high)};
}

}  // namespace mlp::io
#endif
