// What all kinds of array share.
#pragma once

#include "table/files/bytes.hpp"
#include "table/source.hpp"

namespace mlp::table {

struct Array {
  std::string path;
  std::string format;
  std::vector<Index> shape;
  Index rows = 0;
  Index columns = 1;
  std::shared_ptr<Matrix> numbers;  // none for text
  // A cell as text, by its row-major index. Besides text, 64-bit integers have this.
  std::function<std::string(Index)> spell;

  // Throws if the shape is empty or past a limit.
  Array(std::string name, std::string format_name, std::vector<Index> extents,
        const SourceOptions& options);
};

// How values lie in a stream of bytes.
struct Encoding {
  char kind = 'u';  // as in NumPy: b, i, u, f, S or U
  Index size = 1;   // in bytes
  bool big_endian = false;
  bool column_major = false;
};

// Throws if the stream ends before `size` bytes of `what`.
void read_exactly(ByteStream& bytes, char* to, Index size, std::string_view what);
// Reads the values of `array`, which must be the rest of the stream.
void read_values(ByteStream& bytes, const Encoding& encoding, Array& array);

std::unique_ptr<Source> open_array(Array array, const SourceOptions& options);

}  // namespace mlp::table
