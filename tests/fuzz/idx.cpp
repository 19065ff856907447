// The first byte of the input chooses flags; the rest follows an IDX file's two zero bytes.
#include "fuzz/rows.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 3 || data[1] < 0x08 || data[1] > 0x0E || data[1] == 0x0A) return 0;
  fuzz::load_array(std::string(2, '\0').append(data + 1, data + size), data[0]);
  return 0;
}
