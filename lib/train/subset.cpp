#include "train/subset.hpp"

#include <cmath>
#include <numeric>

#include "core/random.hpp"
#include "engine/inference.hpp"

namespace mlp::train {

Subset::Subset(const Model& model, Dataset dataset, std::vector<bool> members)
    : model_(&model),
      dataset_(std::move(dataset)),
      members_(std::move(members)),
      count_(members_.empty() ? dataset_.rows.count
                              : std::count(members_.begin(), members_.end(), true)) {
  bind_again();
  if (dataset_.stream || members_.empty()) return;
  member_list_.reserve(count_);
  list_members({0, dataset_.rows.count}, 0, member_list_);
}

void Subset::bind_again() { binding_ = bind(shape_of(*model_), Shape::of(dataset_)); }

void Subset::list_members(Range range, Index at, std::vector<RowNumber>& list) const {
  const std::size_t before = list.size();
  list.resize(before + range.size());
  RowNumber* next = list.data() + before;
  if (members_.empty()) return std::iota(next, next + range.size(), static_cast<RowNumber>(at));
  for (Index row = range.begin; row < range.end; ++row) {
    *next = static_cast<RowNumber>(at + row - range.begin);
    next += members_[row] ? 1 : 0;
  }
  list.resize(next - list.data());
}

void Subset::for_each_piece(const Visit& visit) const {
  if (count_ == 0) return;
  std::vector<RowNumber> list;
  dataset_.for_each_piece({0, dataset_.rows.count}, [&](const Rows& rows, Index first) {
    if (members_.empty()) return visit(feed(rows), Selection::first(rows.count), first);
    if (!dataset_.stream) return visit(feed(rows), Selection::of(member_list_), first);
    list.clear();
    list_members({first, first + rows.count}, 0, list);
    visit(feed(rows), Selection::of(list), first);
  });
}

Subset rows_that_count(const Model& model, const Dataset& dataset) {
  if (dataset.rows.weights.columns == 0 || dataset.rows.count == 0) return {model, dataset};
  std::vector<bool> members(dataset.rows.count);
  dataset.for_each_piece({0, dataset.rows.count}, [&](const Rows& rows, Index first) {
    for (Index row = 0; row < rows.count; ++row)
      members[first + row] = rows.weights.at(row, 0) != 0;
  });
  return {model, dataset, std::move(members)};
}

std::vector<Index> check_and_count(const Subset& subset, Index classes) {
  std::vector<Index> counts(classes);
  subset.for_each_piece([&](const engine::Feed& feed, const Selection& rows, Index first) {
    check_answers(subset.bound(feed.rows, first));
    for (Index i = 0; i < rows.size() && classes > 0; ++i) ++counts[feed.class_of(rows[i])];
  });
  return classes > 0 ? counts : std::vector{subset.count()};
}

Split split_rows(const Model& model, const Subset& all, std::span<const Index> class_counts,
                 double fraction, Index rank) {
  const Dataset& dataset = all.dataset();
  const auto rows = static_cast<double>(all.count());
  // A stream's validation rows are copied out once, instead of being sought in the file every
  // epoch.
  if (dataset.stream) {
    const Index most = dataset.stream->memory_budget() / 8 / dataset.rows.row_bytes();
    fraction = std::min(fraction, static_cast<double>(most) / rows);
  }
  // Rounding the running total keeps the sum right however many small classes there are.
  std::vector<Index> left(class_counts.begin(), class_counts.end());
  std::vector<Index> wanted;
  Index seen = 0;
  Index held = 0;
  for (const Index count : class_counts) {
    seen += count;
    const Index due = std::max<Index>(1, std::llround(fraction * static_cast<double>(seen))) - held;
    held += wanted.emplace_back(std::clamp<Index>(due, 0, std::max<Index>(0, count - 1)));
  }

  // Selection sampling: each row is taken with the chance that fills its class's quota exactly.
  Random random(model.settings.seed, Stream::validation, 0, rank);
  std::vector<bool> kept(dataset.rows.count);
  std::vector<bool> held_out(dataset.rows.count);
  const auto copy = std::make_shared<RowStore>(dataset.rows, dataset.stream ? held : 0);
  Index copied = 0;
  all.for_each_piece([&](const engine::Feed& feed, const Selection& members, Index first) {
    for (Index index = 0; index < members.size(); ++index) {
      const Index row = members[index];
      const Index group = model.classes() > 0 ? feed.class_of(row) : 0;
      kept[first + row] = random.below(left[group]--) >= wanted[group];
      if (kept[first + row]) continue;
      --wanted[group];
      held_out[first + row] = true;
      if (dataset.stream) copy->copy(feed.rows.slice({row, row + 1}), copied++);
    }
  });

  Subset validation = dataset.stream ? Subset(model, {dataset.schema, copy->rows(), copy, nullptr})
                                     : Subset(model, dataset, std::move(held_out));
  return {Subset(model, dataset, std::move(kept)), std::move(validation)};
}

double mean_loss(const Subset& subset, const Model& model, const Parameters& parameters,
                 const Group& group) {
  double sum = 0;
  subset.for_each_piece([&](const engine::Feed& feed, const Selection& rows, Index /*first*/) {
    sum += engine::sum_losses(feed, rows, parameters.data(), engine::objective_of(model, true),
                              model.settings.threads);
  });
  return group.sum(sum) / static_cast<double>(subset.total);
}

}  // namespace mlp::train
