#include "io/hdf5/object_header.hpp"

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

// A little-endian number, or as much of it as there is, kept clear of overflow.
Index number_at(std::span<const std::byte> bytes, Index at, Index size) {
  std::uint64_t number = 0;
  if (at < std::ssize(bytes))
    std::memcpy(&number, &bytes[at], std::min(size, std::ssize(bytes) - at));
  return static_cast<Index>(std::min(number, std::uint64_t{1} << 60U));
}

// A prefix, messages and a checksum.
struct Part {
  Index offset;
  Index size;
  Index prefix;
};

}  // namespace

void check_object_header(const Storage& storage, Index base, Index offset,
                         std::span<const std::byte> start) {
  constexpr Index kSignature = 4;
  constexpr Index kChecksum = 4;
  constexpr Index kContinuation = 0x10;  // the message with another part's address and size
  const std::string_view text(reinterpret_cast<const char*>(start.data()), start.size());
  // With the second of these, HDF5 would take it for the old kind of header, without a checksum.
  if (!text.starts_with("OHDR") && !text.starts_with("\1HDR")) return;
  const Index flags = number_at(start, 5, 1);
  const auto field = [&](Index flag, Index bytes) { return (flags & flag) != 0 ? bytes : 0; };
  const Index size_at = 6 + field(0x20, 16) + field(0x10, 4);  // after times and attribute limits
  const Index size_bytes = Index{1} << (flags & 3);
  const Index message_prefix = 4 + field(0x04, 2);  // type, size, flags and creation order
  const Index prefix = size_at + size_bytes;

  std::vector<Part> parts{
      {offset, prefix + number_at(start, size_at, size_bytes) + kChecksum, prefix}};
  // Parts that add up to more than the file go in a circle.
  for (Index room = storage.size(); !parts.empty();) {
    const Part part = parts.back();
    parts.pop_back();
    room -= part.size;
    std::vector<std::byte> bytes(room < 0 ? 0 : part.size);
    storage.read(part.offset, bytes);
    const Index end = std::ssize(bytes) - kChecksum;
    if (end < part.prefix ||
        number_at(bytes, end, kChecksum) != lookup3(std::span(bytes).first(end))) {
      fail(MLP_ERROR_FORMAT, "the file is damaged: the header at byte ", offset,
           " fails its checksum");
    }
    for (Index at = part.prefix; at + message_prefix <= end;) {
      const Index body = at + message_prefix;
      const Index size = number_at(bytes, at + 1, 2);
      if (number_at(bytes, at, 1) == kContinuation && size == 16) {
        parts.push_back(
            {base + number_at(bytes, body, 8), number_at(bytes, body + 8, 8), kSignature});
      }
      at = body + size;
    }
  }
}

}  // namespace mlp::io
