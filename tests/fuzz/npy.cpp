// The first byte of the input chooses flags, and how much of a .npy file is made for the rest.
#include "support/npy.hpp"

#include <array>

#include "fuzz/rows.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 4) return 0;
  std::string bytes = "\x93NUMPY" + std::string(data + 1, data + size);
  if ((data[0] & 32U) != 0) {
    // Few mutations keep a header valid, so half of the inputs get one that fits their values.
    static constexpr std::array kTypes{"|b1", "|i1", "|u1", "<i2", ">u2", "<f2", ">i4", "<u4",
                                       "<f4", ">f4", "<i8", ">u8", "<f8", ">f8", "|S3", "<U1"};
    const std::string type = kTypes[data[1] % kTypes.size()];
    const std::size_t width = type == "<U1" ? 4 : type[2] - '0';
    const std::size_t inner = 1 + data[2] % 3;
    const std::size_t outer = 1 + data[3] % 2;
    const std::size_t rows = (size - 4) / (width * inner * outer);
    const std::string shape =
        std::to_string(rows) + ", " + std::to_string(inner) + (outer == 1 ? "" : ", 2");
    bytes =
        support::npy(type, shape, std::string(data + 4, data + 4 + rows * width * inner * outer),
                     (data[0] & 64U) != 0);
  }
  fuzz::load_array(bytes, data[0]);
  return 0;
}
