// IDX files, as MNIST comes in.
#include <array>

#include "table/arrays/array_source.hpp"
#include "table/arrays/arrays.hpp"

namespace mlp::table {
namespace {

std::optional<Encoding> encoding_of(char type_code) {
  switch (type_code) {
    case 0x08: return Encoding{'u', 1, true};
    case 0x09: return Encoding{'i', 1, true};
    case 0x0B: return Encoding{'i', 2, true};
    case 0x0C: return Encoding{'i', 4, true};
    case 0x0D: return Encoding{'f', 4, true};
    case 0x0E: return Encoding{'f', 8, true};
    default: return std::nullopt;
  }
}

}  // namespace

bool looks_like_idx(std::string_view start) {
  return start.size() >= 4 && start[0] == 0 && start[1] == 0 && encoding_of(start[2]);
}

std::unique_ptr<Source> open_idx(ByteStream bytes, const SourceOptions& options) {
  std::array<char, 4> word{};
  read_exactly(bytes, word.data(), 4, "header");
  const Encoding encoding = encoding_of(word[2]).value();
  std::vector<Index> shape(static_cast<std::uint8_t>(word[3]));
  for (Index& extent : shape) {
    read_exactly(bytes, word.data(), 4, "header");
    for (const char byte : word) extent = extent * 256 + static_cast<std::uint8_t>(byte);
  }
  Array array(bytes.path(), "IDX", shape, options);
  read_values(bytes, encoding, array);
  return open_array(std::move(array), options);
}

}  // namespace mlp::table
