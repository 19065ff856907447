// IDX files and HDF5 arrays as sources. The first dimension counts the rows.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "table/fail.hpp"
#include "table/source.hpp"

namespace mlp::table {
namespace {

struct Shape {
  Index rows = 0;
  Index columns = 1;
  std::size_t rank = 0;
  std::string text;
};

Shape shape_of(const std::vector<Index>& extents, const std::string& path, Index expected_rows) {
  Shape shape{extents.empty() ? 0 : extents[0], 1, extents.size(), ""};
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    shape.text += fmt::format("{}{}", axis == 0 ? "" : " x ", extents[axis]);
  }
  if (expected_rows > 0 && extents.size() == 2 && extents[0] == 1 && extents[1] == expected_rows) {
    shape.rows = expected_rows;
    return shape;
  }
  for (std::size_t axis = 1; axis < extents.size(); ++axis) {
    if (extents[axis] > kMaxColumns || (shape.columns *= extents[axis]) > kMaxColumns) {
      fail(MLP_ERROR_LIMIT, "{} is {}, past the limit of {} columns", path, shape.text,
           kMaxColumns);
    }
  }
  if (shape.rows == 0 || shape.columns == 0) fail(MLP_ERROR_DATA, "{} has no rows", path);
  if (shape.rows > MLP_MAX_ROWS) {
    fail(MLP_ERROR_LIMIT, "{} is {}, past the limit of {} rows", path, shape.text,
         Index{MLP_MAX_ROWS});
  }
  return shape;
}

class ArraySource : public Source {
 public:
  // `words` has a list for each column of a text array.
  ArraySource(const std::string& name, std::string_view format, const Shape& shape,
              std::shared_ptr<Matrix> matrix, const SourceOptions& options,
              std::vector<Names> words = {})
      : matrix_(std::move(matrix)), words_(std::move(words)), gaps_(options.gaps) {
    path = name;
    description = fmt::format("{} array, {}", format, shape.text);
    glimpses.resize(shape.columns, {.text = !words_.empty()});
    is_array = true;
    has_images = shape.rank > 2 && shape.columns > 1;
  }

  Columns read(const std::vector<Use>& uses) override {
    if (words_.empty()) mark_gaps();
    Columns columns;
    for (Index position = 0; position < width(); ++position) {
      Column& added = columns.emplace_back(column(position));
      if (uses[position].role == Use::skipped) continue;
      added.matrix = matrix_;
      added.index = position;
      if (words_.empty()) {
        if (uses[position].kind == Use::words) numbers_to_words(added);
      } else if (uses[position].kind == Use::numbers) {
        fail(MLP_ERROR_DATA, "{} holds text where numbers are needed", path);
      } else {
        added.words = std::move(words_[position]);
      }
    }
    if (words_.empty()) refuse_infinities(uses);
    matrix_.reset();
    return columns;
  }

 private:
  void mark_gaps() {
    if (gaps_.numbers().empty()) return;
    std::vector<double> marks = gaps_.numbers();
    if (matrix_->type() == MLP_FLOAT32) {
      for (double& mark : marks) mark = static_cast<float>(mark);
    }
    const auto marked = std::make_shared<Matrix>(width());
    std::vector<double> cells(width());
    for (Index row = 0; row < matrix_->rows(); ++row) {
      for (Index at = 0; at < width(); ++at) {
        const double value = matrix_->at(row, at);
        cells[at] = std::find(marks.begin(), marks.end(), value) == marks.end() ? value : NAN;
      }
      marked->append(cells);
    }
    matrix_ = marked;
  }

  void refuse_infinities(const std::vector<Use>& uses) const {
    with_type(matrix_->type(), [&]<class T>(T) {
      if constexpr (std::is_floating_point_v<T>) {
        const auto* const values = static_cast<const T*>(matrix_->address(0, 0));
        for (Index at = 0, size = matrix_->rows() * width(); at < size; ++at) {
          if (std::isinf(values[at]) && uses[at % width()].role != Use::skipped) {
            fail(MLP_ERROR_DATA, "{}, row {}, column {} is infinite", path, at / width() + 1,
                 at % width() + 1);
          }
        }
      }
    });
  }

  std::shared_ptr<Matrix> matrix_;
  std::vector<Names> words_;
  Gaps gaps_;
};

template <class T>
T from_big_endian(const char* bytes) {
  std::array<char, sizeof(T)> ordered{};
  std::copy_n(bytes, sizeof(T), ordered.begin());
  if (std::endian::native == std::endian::little) std::reverse(ordered.begin(), ordered.end());
  return std::bit_cast<T>(ordered);
}

void read_exactly(ByteStream& bytes, char* to, Index size, std::string_view declared) {
  if (bytes.read(to, size) != size) {
    fail(MLP_ERROR_FORMAT, "{} is truncated: it ends within its {}", bytes.path(), declared);
  }
}

// Memory follows the bytes that arrive, never the size that the file declares.
template <class T>
void read_idx_values(ByteStream& bytes, const Shape& shape, Matrix& matrix) {
  const Index row_bytes = shape.columns * Index{sizeof(T)};
  if (shape.rows * row_bytes > kMaxIdxBytes) {
    fail(MLP_ERROR_LIMIT, "{} declares {} values, past the limit of {} GiB", bytes.path(),
         shape.text, kMaxIdxBytes >> 30U);
  }
  const Index run = std::max<Index>(1, (1 << 18) / row_bytes);
  std::vector<std::uint8_t> raw;
  std::vector<double> values;
  while (matrix.rows() < shape.rows) {
    raw.resize(std::min(run, shape.rows - matrix.rows()) * row_bytes);
    char* const start = reinterpret_cast<char*>(raw.data());
    read_exactly(bytes, start, std::ssize(raw), shape.text + " values");
    if constexpr (std::is_same_v<T, std::uint8_t>) {
      matrix.append(raw);
    } else {
      values.resize(raw.size() / sizeof(T));
      for (std::size_t at = 0; at < values.size(); ++at) {
        values[at] = from_big_endian<T>(start + at * sizeof(T));
      }
      matrix.append(values);
    }
  }
}

using IdxReader = void (*)(ByteStream&, const Shape&, Matrix&);

IdxReader idx_reader(char type_code) {
  switch (type_code) {
    case 0x08: return read_idx_values<std::uint8_t>;
    case 0x09: return read_idx_values<std::int8_t>;
    case 0x0B: return read_idx_values<std::int16_t>;
    case 0x0C: return read_idx_values<std::int32_t>;
    case 0x0D: return read_idx_values<float>;
    case 0x0E: return read_idx_values<double>;
    default: return nullptr;
  }
}

[[noreturn]] void list_arrays(const mlp_archive* archive, const std::string& file) {
  constexpr Index kMostListed = 100;
  const Index count = mlp_archive_arrays(archive);
  if (count < 0) client::check(MLP_ERROR_FORMAT);
  if (count == 0) fail(MLP_ERROR_DATA, "{} has no arrays", file);
  std::string list;
  for (Index at = 0; at < std::min(count, kMostListed); ++at) {
    list += fmt::format("\n  {}:{}  {}", file, mlp_archive_array_name(archive, at),
                        mlp_archive_array_summary(archive, at));
  }
  if (count > kMostListed) list += "\n  ... (mlp info lists them all)";
  fail(MLP_ERROR_ARGUMENT, "name one of the arrays in {}:{}", file, list);
}

std::vector<Names> index_words(const mlp_array* array, const std::string& path, const Gaps& gaps,
                               Matrix& matrix) {
  std::vector<Dictionary> dictionaries(matrix.columns());
  std::vector<double> cells(mlp_array_size(array));
  for (Index at = 0; at < std::ssize(cells); ++at) {
    const std::string_view word = trimmed(mlp_array_text(array, at));
    Dictionary& dictionary = dictionaries[at % matrix.columns()];
    cells[at] = gaps.has(word, false) ? NAN : static_cast<double>(dictionary.index_of(word));
    if (dictionary.size() > MLP_MAX_CATEGORIES) {
      fail(MLP_ERROR_LIMIT, "{} has more than the limit of {} categories", path,
           Index{MLP_MAX_CATEGORIES});
    }
  }
  matrix.append(cells);
  std::vector<Names> words(dictionaries.size());
  std::transform(dictionaries.begin(), dictionaries.end(), words.begin(),
                 std::mem_fn(&Dictionary::words));
  return words;
}

}  // namespace

bool looks_like_idx(std::string_view start) {
  return start.size() == 4 && start[0] == 0 && start[1] == 0 && idx_reader(start[2]) != nullptr;
}

std::unique_ptr<Source> open_idx(ByteStream bytes, const SourceOptions& options) {
  std::array<char, 4> word{};
  read_exactly(bytes, word.data(), 4, "header");
  const IdxReader read_values = idx_reader(word[2]);
  std::vector<Index> extents(static_cast<std::uint8_t>(word[3]));
  for (Index& extent : extents) {
    read_exactly(bytes, word.data(), 4, "header");
    extent = from_big_endian<std::uint32_t>(word.data());
  }
  const Shape shape = shape_of(extents, bytes.path(), options.expected_rows);
  const auto matrix = std::make_shared<Matrix>(shape.columns);
  read_values(bytes, shape, *matrix);
  if (!bytes.peek(1).empty()) {
    fail(MLP_ERROR_FORMAT, "{} goes on after the {} values that it declares", bytes.path(),
         shape.text);
  }
  return std::make_unique<ArraySource>(bytes.path(), "IDX", shape, matrix, options);
}

std::unique_ptr<Source> open_hdf5(const std::string& file, const std::string& name,
                                  const SourceOptions& options) {
  const auto archive = client::make<client::Archive>(
      mlp_archive_open, file.c_str(), options.allow_external ? MLP_FILE_ALLOW_EXTERNAL : 0);
  if (name.empty()) list_arrays(archive.get(), file);
  const std::shared_ptr<mlp_array> array =
      client::make<client::Array>(mlp_archive_read, archive.get(), name.c_str());
  std::vector<Index> extents(mlp_array_rank(array.get()));
  for (int axis = 0; axis < std::ssize(extents); ++axis)
    extents[axis] = mlp_array_extent(array.get(), axis);

  const std::string path = file + ":" + name;
  const Shape shape = shape_of(extents, path, options.expected_rows);
  if (const int type = mlp_array_type(array.get()); type != 0) {
    return std::make_unique<ArraySource>(
        path, "HDF5", shape,
        std::make_shared<Matrix>(array, mlp_array_data(array.get()), static_cast<mlp_type>(type),
                                 shape.rows, shape.columns),
        options);
  }
  const auto matrix = std::make_shared<Matrix>(shape.columns);
  std::vector<Names> words = index_words(array.get(), path, options.gaps, *matrix);
  return std::make_unique<ArraySource>(path, "HDF5", shape, matrix, options, std::move(words));
}

}  // namespace mlp::table
