// From the bytes of an IDX or .npy file to numbers or text.
#include <algorithm>
#include <bit>
#include <cstring>

#include "table/arrays/array_source.hpp"
#include "table/fail.hpp"

namespace mlp::table {
namespace {

template <class T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

template <class T>
double number(const char* bytes) {
  return static_cast<double>(load<T>(bytes));
}

double half_float(const char* bytes) {
  const unsigned bits = load<std::uint16_t>(bytes);
  const int exponent = static_cast<int>(bits >> 10U & 31U);
  const unsigned fraction = bits & 1023U;
  double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return bits >> 15U == 0 ? size : -size;
}

auto number_reader(const Encoding& encoding) {
  const bool is_signed = encoding.kind == 'i';
  const bool is_real = encoding.kind == 'f';
  switch (encoding.size) {
    case 1: return is_signed ? number<std::int8_t> : number<std::uint8_t>;
    case 2:
      return is_real ? half_float : (is_signed ? &number<std::int16_t> : &number<std::uint16_t>);
    case 4:
      return is_real ? &number<float>
                     : (is_signed ? &number<std::int32_t> : &number<std::uint32_t>);
    default:
      return is_real ? &number<double>
                     : (is_signed ? &number<std::int64_t> : &number<std::uint64_t>);
  }
}

// Memory follows the bytes that arrive, never the size that the file declares.
std::shared_ptr<Buffer> read_rest(ByteStream& bytes, const Encoding& encoding, const Array& array) {
  const std::string values = shape_text(array.shape) + " values";
  if (array.rows * array.columns > kMaxArrayBytes / encoding.size) {
    fail(MLP_ERROR_LIMIT, "{} declares {}, past the limit of {} GiB", array.path, values,
         kMaxArrayBytes >> 30U);
  }
  const Index size = array.rows * array.columns * encoding.size;
  auto buffer = std::make_shared<Buffer>();
  for (Index done = 0, count = 0; done < size; done += count) {
    count = std::min<Index>(size - done, 1 << 20);
    read_exactly(bytes, buffer->reserve(done + count) + done, count, values);
  }
  if (!bytes.peek(1).empty())
    fail(MLP_ERROR_FORMAT, "{} goes on after the {} that it declares", array.path, values);
  const Index unit = encoding.kind == 'S' ? 1 : (encoding.kind == 'U' ? 4 : encoding.size);
  if (unit > 1 && encoding.big_endian != (std::endian::native == std::endian::big)) {
    for (char* at = buffer->data(); at < buffer->data() + size; at += unit)
      std::reverse(at, at + unit);
  }
  return buffer;
}

std::shared_ptr<Buffer> to_row_major(const Buffer& from, const Array& array, Index size) {
  auto to = std::make_shared<Buffer>();
  const Index count = array.rows * array.columns;
  to->reserve(count * size);
  for (Index at = 0; at < count; ++at) {
    Index index = 0;
    Index rest = at;
    for (const Index extent : array.shape) {
      index = index * extent + rest % extent;
      rest /= extent;
    }
    std::memcpy(to->data() + index * size, from.data() + at * size, size);
  }
  return to;
}

}  // namespace

void read_exactly(ByteStream& bytes, char* to, Index size, std::string_view what) {
  if (bytes.read(to, size) != size)
    fail(MLP_ERROR_FORMAT, "{} is truncated: it ends within its {}", bytes.path(), what);
}

void read_values(ByteStream& bytes, const Encoding& encoding, Array& array) {
  std::shared_ptr<Buffer> buffer = read_rest(bytes, encoding, array);
  const char kind = encoding.kind;
  const Index size = encoding.size;
  if (encoding.column_major) buffer = to_row_major(*buffer, array, size);
  if (kind == 'S' || kind == 'U') {
    const auto decoder = std::make_shared<Decoder>(
        std::endian::native == std::endian::big ? "UTF-32BE" : "UTF-32LE");
    array.spell = [=, path = array.path](Index at) {
      std::string stored(buffer->data() + at * size, size);
      if (kind == 'S') return stored;
      std::string text;
      if (!decoder->decode(stored, text))
        fail(MLP_ERROR_FORMAT, "{} has text that is not Unicode", path);
      return text;
    };
    return;
  }
  if (kind == 'f' ? size > 2 : size == 1 && kind != 'i') {
    const mlp_type type = size == 1 ? MLP_UINT8 : (size == 4 ? MLP_FLOAT32 : MLP_FLOAT64);
    array.numbers =
        std::make_shared<Matrix>(buffer, buffer->data(), type, array.rows, array.columns);
    return;
  }
  const auto read = number_reader(encoding);
  array.numbers = computed_matrix(Matrix(1), array.rows, array.columns, [&](Index row, double* to) {
    for (Index at = 0; at < array.columns; ++at)
      to[at] = read(buffer->data() + (row * array.columns + at) * size);
  });
  if (size < 8) return;
  array.spell = [=](Index at) {
    const char* const value = buffer->data() + at * size;
    return kind == 'i' ? std::to_string(load<std::int64_t>(value))
                       : std::to_string(load<std::uint64_t>(value));
  };
}

}  // namespace mlp::table
