#include "io/object_header.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <vector>

namespace mlp::io {
namespace {

// Bob Jenkins's lookup3 hash, the checksum of HDF5's metadata. `bytes` is not empty.
std::uint32_t lookup3(std::span<const std::byte> bytes) {
  using Words = std::array<std::uint32_t, 3>;
  Words state{};
  state.fill(0xdeadbeef + static_cast<std::uint32_t>(bytes.size()));
  auto& [a, b, c] = state;
  const auto mix = [](std::uint32_t& x, std::uint32_t y, std::uint32_t& z, int shift) {
    x = (x - z) ^ std::rotl(z, shift);
    z += y;
  };
  for (;; bytes = bytes.subspan(sizeof(Words))) {
    Words words{};
    std::memcpy(words.data(), bytes.data(), std::min(bytes.size(), sizeof(Words)));
    for (std::size_t index = 0; index < 3; ++index) state[index] += words[index];
    if (bytes.size() <= sizeof(Words)) break;
    for (const auto& shifts : {std::array{4, 6, 8}, std::array{16, 19, 4}}) {
      mix(a, b, c, shifts[0]);
      mix(b, c, a, shifts[1]);
      mix(c, a, b, shifts[2]);
    }
  }
  for (std::size_t from = 1; const int shift : {14, 11, 25, 16, 4, 14, 24}) {
    const std::size_t to = (from + 1) % 3;
    state[to] = (state[to] ^ state[from]) - std::rotl(state[from], shift);
    from = to;
  }
  return c;
}

}  // namespace

void check_object_header(const Storage& storage, Index offset, std::span<const std::byte> start) {
  // The signature, a version, flags, the fields that those call for, and the size of the messages.
  constexpr std::size_t kLongestPrefix = 34;
  if (start.size() < kLongestPrefix || std::memcmp(start.data(), "OHDR", 4) != 0) return;
  const auto flags = std::to_integer<unsigned>(start[5]);
  const std::size_t size_at = 6 + ((flags & 0x20U) != 0 ? 16 : 0) + ((flags & 0x10U) != 0 ? 4 : 0);
  const std::size_t size_bytes = 1U << (flags & 3U);
  std::uint64_t messages = 0;
  std::memcpy(&messages, &start[size_at], size_bytes);

  const auto fail_damaged = [&] {
    fail(MLP_ERROR_FORMAT, "the file is damaged: the header at byte ", offset,
         " fails its checksum");
  };
  std::uint32_t stored = 0;
  const std::size_t covered = size_at + size_bytes + messages;
  const std::size_t whole = covered + sizeof(stored);
  std::vector<std::byte> longer;
  if (std::max<std::size_t>(messages, whole) > start.size()) {
    if (std::max<std::size_t>(messages, whole) > static_cast<std::size_t>(storage.size() - offset))
      fail_damaged();
    longer.resize(whole);
    storage.read(offset, longer);
    start = longer;
  }
  std::memcpy(&stored, &start[covered], sizeof(stored));
  if (stored != lookup3(start.first(covered))) fail_damaged();
}

}  // namespace mlp::io
