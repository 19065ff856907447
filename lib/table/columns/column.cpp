#include "table/columns/column.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "table/cell.hpp"
#include "table/fail.hpp"

namespace mlp::table {
namespace {

// Calls `visit` with runs of whole rows until it returns false.
void for_each_run(const Columns& columns,
                  const std::function<bool(std::span<const double>)>& visit) {
  const Index width = std::ssize(columns);
  const Index rows = columns.front().rows();
  const Index run = std::max<Index>(1, 16'384 / width);
  std::vector<double> values;
  for (Index first = 0; first < rows; first += run) {
    const Index count = std::min(run, rows - first);
    values.resize(count * width);
    for (Index at = 0; at < width;) {
      // Neighbours in one matrix are copied together.
      const Column& column = columns[at];
      Index span = 1;
      while (at + span < width && columns[at + span].matrix == column.matrix &&
             columns[at + span].index == column.index + span) {
        ++span;
      }
      with_type(column.matrix->type(), [&]<class T>(T) {
        const auto* from = static_cast<const T*>(column.matrix->address(first, column.index));
        for (Index row = 0; row < count; ++row) {
          std::copy_n(from + row * column.matrix->columns(), span, &values[row * width + at]);
        }
      });
      at += span;
    }
    if (!visit(values)) return;
  }
}

bool lie_side_by_side(const Columns& columns) {
  return std::adjacent_find(columns.begin(), columns.end(),
                            [](const Column& one, const Column& next) {
                              return next.matrix != one.matrix || next.index != one.index + 1;
                            }) == columns.end();
}

bool need_their_type(const Columns& columns) {
  const mlp_type type = columns.front().matrix->type();
  bool needed = type == MLP_UINT8;
  for_each_run(columns, [&](std::span<const double> values) {
    needed = needed || narrowest_type(values) == type;
    return !needed;
  });
  return needed;
}

}  // namespace

bool Column::has_words() const {
  return !std::all_of(words.begin(), words.end(),
                      [](const std::string& word) { return parse_number(word); });
}

std::string Column::reference() const { return name.empty() ? std::to_string(position + 1) : name; }

std::string Column::title() const {
  return "column " +
         (name.empty() || is_unnamed(name) ? std::to_string(position + 1) : shown(name));
}

Index Dictionary::index_of(std::string_view word) {
  const auto known = indices_.find(word);
  return (known != indices_.end() ? known : indices_.emplace(word, size()).first)->second;
}

Names Dictionary::words() const {
  Names words(indices_.size());
  for (const auto& [word, index] : indices_) words[index] = composed(word).value_or(word);
  return words;
}

std::map<double, Index> count_values(const Column& column, Index most) {
  std::map<double, Index> counts;
  for (Index row = 0; row < column.rows() && std::ssize(counts) <= most; ++row) {
    if (const double value = column[row]; !std::isnan(value)) ++counts[value];
  }
  return counts;
}

std::shared_ptr<Matrix> computed_matrix(const Matrix& like, Index rows, Index columns,
                                        const std::function<void(Index row, double* to)>& fill) {
  auto matrix = std::make_shared<Matrix>(columns, like.folder());
  const Index run = std::max<Index>(1, 16'384 / columns);
  std::vector<double> values;
  for (Index first = 0; first < rows; first += run) {
    const Index count = std::min(run, rows - first);
    values.assign(count * columns, NAN);
    for (Index row = 0; row < count; ++row) fill(first + row, &values[row * columns]);
    matrix->append(values);
  }
  return matrix;
}

void recompute(Column& column, Index rows, const std::function<double(Index row)>& value) {
  column.matrix =
      computed_matrix(*column.matrix, rows, 1, [&](Index row, double* to) { *to = value(row); });
  column.index = 0;
}

void replace_values(Column& column, const std::function<double(double)>& replacement) {
  recompute(column, column.rows(), [&](Index row) {
    return std::isnan(column[row]) ? column[row] : replacement(column[row]);
  });
}

void numbers_to_words(Column& column) {
  std::map<double, Index> indices = count_values(column, MLP_MAX_CATEGORIES);
  if (indices.size() > MLP_MAX_CATEGORIES) {
    fail(MLP_ERROR_LIMIT, "{} has more than the limit of {} categories", column.title(),
         Index{MLP_MAX_CATEGORIES});
  }
  for (auto& [value, index] : indices) {
    index = std::ssize(column.words);
    if (const auto written = column.spellings.find(value); written != column.spellings.end()) {
      column.words.push_back(written->second);
    } else if (column.matrix->type() == MLP_FLOAT32) {
      column.words.push_back(fmt::format("{}", static_cast<float>(value)));
    } else {
      column.words.push_back(fmt::format("{}", value));
    }
  }
  replace_values(column, [&](double value) { return static_cast<double>(indices[value]); });
}

void sort_words(Column& column) {
  std::vector<bool> occurs(column.words.size());
  for (Index row = 0; row < column.rows(); ++row) {
    if (!std::isnan(column[row])) occurs[static_cast<Index>(column[row])] = true;
  }
  // Whole numbers have one key however they are written; 1.1 and 1.10 may be two versions, and
  // two long codes may round to one number.
  using Key = std::pair<double, std::string>;
  const bool all_numbers = !column.has_words();
  std::map<Key, std::vector<Index>> groups;
  for (Index word = 0; word < std::ssize(column.words); ++word) {
    const double value = all_numbers ? parse_number(column.words[word]).value_or(0) : 0;
    const bool whole = all_numbers && value == std::floor(value) && std::abs(value) < kLeastInexact;
    if (occurs[word]) groups[{value, whole ? "" : column.words[word]}].push_back(word);
  }
  Names sorted;
  std::vector<double> new_index(column.words.size());
  for (const auto& [key, members] : groups) {
    for (const Index word : members) new_index[word] = static_cast<double>(sorted.size());
    sorted.push_back(column.words[members.front()]);
  }
  column.words = std::move(sorted);
  // There are no more words than before, so the new indices fit the matrix's type.
  for (Index row = 0; row < column.rows(); ++row) {
    if (const double old = column[row]; !std::isnan(old)) {
      column.matrix->set(row, column.index, new_index[static_cast<Index>(old)]);
    }
  }
}

Columns pick(const Columns& columns, const Positions& positions) {
  Columns picked;
  picked.reserve(positions.size());
  for (const Index position : positions) picked.push_back(columns[position]);
  return picked;
}

Positions positions_of(const Columns& columns) {
  Positions positions;
  for (const Column& column : columns) positions.push_back(column.position);
  return positions;
}

Names names_of(const Columns& columns) {
  Names names;
  for (const Column& column : columns) {
    if (column.name.empty()) return {};
    names.push_back(column.name);
  }
  return names;
}

void keep_rows(const std::vector<const Columns*>& groups, const std::vector<bool>& keep) {
  std::set<Matrix*> matrices;
  for (const Columns* columns : groups) {
    for (const Column& column : *columns) matrices.insert(column.matrix.get());
  }
  for (Matrix* matrix : matrices) matrix->keep_rows(keep);
}

Block side_by_side(const Columns& columns) {
  if (lie_side_by_side(columns) && need_their_type(columns)) {
    return {columns.front().matrix, columns.front().index, std::ssize(columns)};
  }
  const auto copy = std::make_shared<Matrix>(std::ssize(columns), columns.front().matrix->folder());
  for_each_run(columns, [&](std::span<const double> values) {
    copy->append(values);
    return true;
  });
  return {copy, 0, copy->columns()};
}

std::vector<Index> count_gaps(const Columns& columns) {
  std::map<const Matrix*, std::vector<Index>> by_matrix;
  std::vector<Index> gaps;
  for (const Column& column : columns) {
    std::vector<Index>& counts = by_matrix[column.matrix.get()];
    if (counts.empty()) counts = column.matrix->count_gaps();
    gaps.push_back(counts[column.index]);
  }
  return gaps;
}

}  // namespace mlp::table
