#include "io/foreign/loaded_array.hpp"

namespace mlp::io {

LoadedArray load_plain(const Values& values) {
  if (values.is_text()) return {values.shape(), {}, {}, values.texts()};
  return load_numbers(values, values.number_type());
}

LoadedArray load_numbers(const Values& values, mlp_type type) {
  values.check_loadable(element_bytes(type));
  LoadedArray array{values.shape(), type, allocate_bytes(values.size() * element_bytes(type)), {}};
  values.read(native_type(type), array.numbers.get());
  return array;
}

}  // namespace mlp::io
