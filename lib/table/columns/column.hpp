// Columns that have been read.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "table/columns/matrix.hpp"
#include "table/names.hpp"

namespace mlp::table {

// Each cell is a number, the index of one of `words`, or NaN for a gap.
struct Column {
  std::string name;    // empty in a file without names
  Index position = 0;  // in its file, from 0
  std::shared_ptr<Matrix> matrix;
  Index index = 0;  // in the matrix
  Names words;
  std::string units;                        // of a variable
  std::map<double, std::string> spellings;  // of the first few numbers of a target, as written
  bool has_na = false;                      // some gap was written NA

  [[nodiscard]] Index rows() const { return matrix->rows(); }
  [[nodiscard]] double operator[](Index row) const { return matrix->at(row, index); }
  [[nodiscard]] bool is_text() const { return !words.empty(); }
  // Whether it is text that is not all numbers.
  [[nodiscard]] bool has_words() const;
  // Its name or, without one, its number: what a flag takes.
  [[nodiscard]] std::string reference() const;
  // "column 'age'" or "column 3"
  [[nodiscard]] std::string title() const;
};
using Columns = std::vector<Column>;

// Numbers the words of a column in the order in which they come.
class Dictionary {
 public:
  // The word's index, which is size() - 1 for a new one.
  Index index_of(std::string_view word);
  [[nodiscard]] Index size() const { return std::ssize(indices_); }
  // Composed, so two of them may be equal.
  [[nodiscard]] Names words() const;

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  std::unordered_map<std::string, Index, Hash, std::equal_to<>> indices_;
};

// How often each value occurs, gaps aside. Counting stops once there are more than `most` values.
std::map<double, Index> count_values(const Column& column, Index most);

// A matrix of `rows` rows, each made by `fill`, that is stored as `like` is.
std::shared_ptr<Matrix> computed_matrix(const Matrix& like, Index rows, Index columns,
                                        const std::function<void(Index row, double* to)>& fill);
// Gives the column a matrix of its own, with `value` of each of `rows` rows.
void recompute(Column& column, Index rows, const std::function<double(Index row)>& value);
// The same with `replacement` of each value; gaps stay.
void replace_values(Column& column, const std::function<double(double)>& replacement);
// Makes each distinct number a word.
void numbers_to_words(Column& column);
// Drops the words that no row has, merges equal ones, and sorts them: by value if all are numbers.
void sort_words(Column& column);

// The columns at `positions`.
Columns pick(const Columns& columns, const Positions& positions);
Positions positions_of(const Columns& columns);
// None unless all have one.
Names names_of(const Columns& columns);

// Drops the rows for which `keep` is false from all the columns' matrices.
void keep_rows(const std::vector<const Columns*>& groups, const std::vector<bool>& keep);

// Some neighbouring columns of a matrix.
struct Block {
  std::shared_ptr<const Matrix> matrix;
  Index first = 0;
  Index columns = 0;

  [[nodiscard]] const void* data(Index row) const { return matrix->address(row, first); }
};
// The columns side by side in the narrowest type, without a copy if they are like that already.
Block side_by_side(const Columns& columns);

// The number of gaps in each column.
std::vector<Index> count_gaps(const Columns& columns);

}  // namespace mlp::table
