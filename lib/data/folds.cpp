#include "data/folds.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/random.hpp"

namespace mlp {
namespace {

Dataset copy_rows(const Dataset& dataset, const std::vector<bool>& marks, bool wanted) {
  const auto store =
      std::make_shared<RowStore>(dataset.rows, std::count(marks.begin(), marks.end(), wanted));
  for (Index row = 0, copied = 0; row < dataset.rows.count; ++row) {
    if (marks[row] == wanted) store->copy(dataset.rows.slice({row, row + 1}), copied++);
  }
  return {dataset.schema, store->rows(), store, nullptr};
}

}  // namespace

Fold copy_fold(const Dataset& dataset, Index fold, Index folds, std::int64_t seed) {
  if (dataset.stream) {
    fail(MLP_ERROR_ARGUMENT,
         "folds need the rows in memory, but these are streamed from their file: raise the memory "
         "budget, or validate on a fraction of them");
  }
  const Rows& rows = dataset.rows;
  std::vector<std::int32_t> order(rows.count);
  std::iota(order.begin(), order.end(), 0);
  // A run's own validation rows are drawn with the counter 0.
  Random(seed, Stream::validation, 1).shuffle(std::span(order));
  // Dealing the rows round, class by class, gives each fold its part of every class.
  if (rows.classes > 0)
    std::ranges::stable_sort(order, {}, [&](std::int32_t row) { return rows.labels[row]; });
  std::vector<bool> is_held_out(rows.count);
  for (Index at = fold; at < rows.count; at += folds) is_held_out[order[at]] = true;
  return {copy_rows(dataset, is_held_out, false), copy_rows(dataset, is_held_out, true)};
}

}  // namespace mlp
