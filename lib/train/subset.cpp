#include "train/subset.hpp"

#include <cmath>
#include <numeric>

namespace mlp::train {

Subset::Subset(const Network& network, Dataset dataset, std::vector<bool> members)
    : network_(&network),
      dataset_(std::move(dataset)),
      members_(std::move(members)),
      count_(members_.empty() ? dataset_.rows.count
                              : std::count(members_.begin(), members_.end(), true)) {
  bind_again();
  if (dataset_.stream || members_.empty()) return;
  member_list_.reserve(count_);
  list_members({0, dataset_.rows.count}, 0, member_list_);
}

void Subset::bind_again() {
  const Shape shape = Shape::of(dataset_);
  const bool has_answers = shape.targets > 0 || shape.classes > 0;
  binding_ = has_answers ? bind(shape_of(*network_), shape)
                         : Binding{bind_features(shape_of(*network_), shape), {}, {}};
}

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
    if (members_.empty()) return visit(bound(rows, first), Selection::first(rows.count));
    if (!dataset_.stream) return visit(bound(rows, first), Selection::of(member_list_));
    list.clear();
    list_members({first, first + rows.count}, 0, list);
    visit(bound(rows, first), Selection::of(list));
  });
}

Subset rows_that_count(const Network& network, const Dataset& dataset) {
  if (dataset.rows.weights.columns == 0 || dataset.rows.count == 0) return {network, dataset};
  std::vector<bool> members(dataset.rows.count);
  dataset.for_each_piece({0, dataset.rows.count}, [&](const Rows& rows, Index first) {
    for (Index row = 0; row < rows.count; ++row)
      members[first + row] = rows.weights.at(row, 0) != 0;
  });
  return {network, dataset, std::move(members)};
}

namespace {

std::vector<Index> count_after(const Subset& subset, const auto& check) {
  const Index classes = subset.network().classes();
  std::vector<Index> counts(classes);
  subset.for_each_piece([&](const BoundRows& piece, const Selection& rows) {
    check(piece);
    for (Index i = 0; i < rows.size() && classes > 0; ++i) ++counts[piece.class_of(rows[i])];
  });
  return classes > 0 ? counts : std::vector{subset.count()};
}

}  // namespace

std::vector<Index> count_classes(const Subset& subset) {
  return count_after(subset, [](const BoundRows& /*piece*/) {});
}

std::vector<Index> check_and_count(const Subset& subset, Loss loss) {
  const Rows& rows = subset.dataset().rows;
  if (rows.classes == 0 && rows.targets.columns == 0)
    fail(MLP_ERROR_DATA, "the dataset has neither labels nor targets");
  return count_after(subset, [&](const BoundRows& piece) { check_answers(piece, loss); });
}

void check_has_rows(Subset& subset, const Group& group, const char* what) {
  subset.total = group.sum(subset.count());
  if (subset.total > 0) return;
  fail(MLP_ERROR_DATA, "there are no ", what, " rows",
       subset.dataset().rows.count > 0 ? ": all have a weight of 0" : "");
}

// Runs `work`, and says that any error of it is about the validation rows if they `are_given`.
void about_validation(bool are_given, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (!are_given || error.status() == MLP_ERROR_GROUP) throw;
    fail(error.status(), "validation data: ", error.what());
  }
}

Split split_rows(const Subset& all, std::span<const Index> class_counts, double fraction,
                 Random random) {
  const Network& network = all.network();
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
  std::vector<bool> kept(dataset.rows.count);
  std::vector<bool> held_out(dataset.rows.count);
  const auto copy = std::make_shared<RowStore>(dataset.rows, dataset.stream ? held : 0);
  Index copied = 0;
  all.for_each_piece([&](const BoundRows& piece, const Selection& members) {
    const Index first = piece.first_row;
    for (Index index = 0; index < members.size(); ++index) {
      const Index row = members[index];
      const Index group = network.classes() > 0 ? piece.class_of(row) : 0;
      kept[first + row] = random.below(left[group]--) >= wanted[group];
      if (kept[first + row]) continue;
      --wanted[group];
      held_out[first + row] = true;
      if (dataset.stream) copy->copy(piece.rows.slice({row, row + 1}), copied++);
    }
  });

  Subset validation = dataset.stream
                          ? Subset(network, {dataset.schema, copy->rows(), copy, nullptr})
                          : Subset(network, dataset, std::move(held_out));
  return {Subset(network, dataset, std::move(kept)), std::move(validation)};
}

}  // namespace mlp::train
