#include "table/arrays/array_source.hpp"

#include <algorithm>

#include "table/fail.hpp"

namespace mlp::table {
namespace {

class ArraySource : public Source {
 public:
  ArraySource(Array array, const SourceOptions& options)
      : array_(std::move(array)), gaps_(options.gaps) {
    path = array_.path;
    shape = array_.shape;
    description = fmt::format("{} array, {}", array_.format, shape_text(shape));
    profiles.resize(array_.columns, {.text = !array_.numbers});
    if (!array_.numbers) return;
    mark_gaps();
    std::vector<double> values(std::min<Index>(array_.rows, 64));
    for (Index position = 0; position < width(); ++position) {
      for (Index row = 0; row < std::ssize(values); ++row)
        values[row] = array_.numbers->at(row, position);
      profiles[position].set_quartiles(values);
    }
  }

  Columns read(const std::vector<Use>& uses) override {
    if (array_.numbers) refuse_infinities(uses);
    Columns columns;
    for (Index position = 0; position < width(); ++position) {
      Column& added = columns.emplace_back(column(position));
      const Use& use = uses[position];
      if (use.role == Use::skipped) continue;
      if (!array_.numbers && use.kind == Use::numbers)
        fail(MLP_ERROR_DATA, "{} holds text where numbers are needed", path);
      added.matrix = array_.numbers;
      added.index = position;
      if (!array_.numbers || needs_spelling(added, use)) {
        read_words(added);
      } else if (use.kind == Use::words) {
        numbers_to_words(added);
      }
    }
    array_.numbers.reset();
    array_.spell = nullptr;
    return columns;
  }

 private:
  // Labels that are too long for a double.
  [[nodiscard]] bool needs_spelling(const Column& column, const Use& use) const {
    if (!array_.spell || use.kind == Use::numbers ||
        (use.kind == Use::either && use.role != Use::target))
      return false;
    const Index most =
        use.kind == Use::words ? Index{MLP_MAX_CATEGORIES} : std::min(kFewValues, array_.rows / 2);
    const std::map<double, Index> counts = count_values(column, most);
    return !counts.empty() && std::ssize(counts) <= most &&
           std::max(-counts.begin()->first, counts.rbegin()->first) >= kLeastInexact;
  }

  void read_words(Column& column) const {
    Dictionary dictionary;
    column.matrix = computed_matrix(Matrix(1), array_.rows, 1, [&](Index row, double* to) {
      if (array_.numbers && std::isnan(array_.numbers->at(row, column.position))) return;
      const std::string word(trimmed(array_.spell(row * width() + column.position)));
      if (!gaps_.has(word, false)) *to = static_cast<double>(dictionary.index_of(word));
      if (dictionary.size() > MLP_MAX_CATEGORIES) {
        fail(MLP_ERROR_LIMIT, "{} has more than the limit of {} categories", path,
             Index{MLP_MAX_CATEGORIES});
      }
    });
    column.index = 0;
    column.words = dictionary.words();
    for (const std::string& word : column.words) checked_word(word, path);
  }

  void mark_gaps() {
    if (gaps_.numbers().empty()) return;
    const Matrix& numbers = *array_.numbers;
    std::vector<double> marks = gaps_.numbers();
    if (numbers.type() == MLP_FLOAT32) {
      for (double& mark : marks) mark = static_cast<float>(mark);
    }
    array_.numbers = computed_matrix(numbers, array_.rows, width(), [&](Index row, double* to) {
      for (Index at = 0; at < width(); ++at) {
        const double value = numbers.at(row, at);
        if (std::find(marks.begin(), marks.end(), value) == marks.end()) to[at] = value;
      }
    });
  }

  void refuse_infinities(const std::vector<Use>& uses) const {
    with_type(array_.numbers->type(), [&]<class T>(T) {
      if constexpr (std::is_floating_point_v<T>) {
        const auto* const values = static_cast<const T*>(array_.numbers->address(0, 0));
        for (Index at = 0, size = array_.rows * width(); at < size; ++at) {
          if (std::isinf(values[at]) && uses[at % width()].role != Use::skipped) {
            fail(MLP_ERROR_DATA, "{}, row {}, column {} is infinite", path, at / width() + 1,
                 at % width() + 1);
          }
        }
      }
    });
  }

  Array array_;
  Gaps gaps_;
};

}  // namespace

Array::Array(std::string name, std::string format_name, std::vector<Index> extents,
             const SourceOptions& options)
    : path(std::move(name)), format(std::move(format_name)), shape(std::move(extents)) {
  const bool is_row_vector = shape == std::vector<Index>{1, options.expected_rows};
  rows = shape.empty() ? 0 : shape[is_row_vector ? 1 : 0];
  for (std::size_t axis = 1; axis < shape.size() && !is_row_vector; ++axis) {
    if (shape[axis] > kMaxColumns || (columns *= shape[axis]) > kMaxColumns) {
      fail(MLP_ERROR_LIMIT, "{} is {}, past the limit of {} columns", path, shape_text(shape),
           kMaxColumns);
    }
  }
  if (rows == 0 || columns == 0) fail(MLP_ERROR_DATA, "{} has no rows", path);
  if (rows > MLP_MAX_ROWS) {
    fail(MLP_ERROR_LIMIT, "{} is {}, past the limit of {} rows", path, shape_text(shape),
         Index{MLP_MAX_ROWS});
  }
}

std::unique_ptr<Source> open_array(Array array, const SourceOptions& options) {
  return std::make_unique<ArraySource>(std::move(array), options);
}

}  // namespace mlp::table
