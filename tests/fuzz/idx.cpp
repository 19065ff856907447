// The first byte of the input chooses flags; the rest follows an IDX file's two zero bytes.
#include "fuzz/rows.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 3 || data[1] < 0x08 || data[1] > 0x0E || data[1] == 0x0A) return 0;
  mlp::table::Request request;
  request.data = fuzz::file_with(std::string(2, '\0').append(data + 1, data + size));
  if ((data[0] & 1U) != 0) request.labels = request.data;
  if ((data[0] & 2U) != 0) request.target = "1";
  if ((data[0] & 4U) != 0) request.missing = "0";
  if ((data[0] & 8U) != 0) request.categorical = "2";
  if ((data[0] & 16U) != 0) request.task = "classification";
  fuzz::load_twice(request);
  return 0;
}
