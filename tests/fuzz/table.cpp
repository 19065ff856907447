// The first byte of the input chooses flags; the rest is a delimited text file.
#include "fuzz/rows.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  mlp::table::Request request;
  request.data = fuzz::file_with({reinterpret_cast<const char*>(data) + 1, size - 1});
  switch (data[0] % 16) {
    case 1: request.target = "1"; break;
    case 2: request.target = "2,3"; break;
    case 3: request.target = "none"; break;
    case 4: request.labels = request.data; break;
    case 5: request.categorical = "1-2"; break;
    case 6: request.weight = "1"; break;
    case 7: request.missing = "0,x"; break;
    case 8: request.format.encoding = "UTF-16"; break;
    case 9: request.format = {"", ' ', ',', true, 1, 0, true}; break;
    case 10: request.format.header = false; break;
    case 11: request.task = "multilabel"; break;
    case 12: request.format.footer_lines = 2; break;
    case 13: request.format.comments = false; break;
    case 14: request.numeric = "1"; break;
    case 15: request.derivative_columns = {"2=3/1"}; break;
    default: break;
  }
  fuzz::load_twice(request);
  return 0;
}
