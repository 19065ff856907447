#include "train/windows.hpp"

#include "core/random.hpp"
#include "core/team.hpp"

namespace mlp::train {
namespace {

// The most rows in a window. Two windows take three quarters of the budget, and leave the rest to
// the validation rows and the reader.
Index window_rows(const Dataset& dataset) {
  const Index row_bytes = dataset.rows.row_bytes() + Index{sizeof(RowNumber)};
  return std::max<Index>(1, dataset.stream->memory_budget() / 8 * 3 / row_bytes);
}

std::vector<Range> list_blocks(const Dataset& dataset, Index most_rows) {
  std::vector<Range> blocks;
  for (Index row = 0; row < dataset.rows.count; row = blocks.back().end) {
    const Index end = dataset.stream
                          ? std::min(dataset.stream->block_around(row).end, dataset.rows.count)
                          : dataset.rows.count;
    blocks.push_back(Range{row, end}.chunk(row, most_rows));
  }
  return blocks;
}

Index longest(const std::vector<Range>& blocks) {
  Index rows = 1;
  for (const Range& block : blocks) rows = std::max(rows, block.size());
  return rows;
}

}  // namespace

Windows::Windows(const Subset& subset, const Settings& settings, const Group& group)
    : subset_(subset),
      seed_(settings.seed),
      order_(is_full_batch(settings.optimizer) ? Order::sequential : settings.order),
      rank_(group.rank()) {
  // Enough that each window has a fair sample of any sorted file, even if blocks must be cut for
  // it.
  constexpr Index kLeastBlocks = 64;
  const Dataset& dataset = subset.dataset();
  if (dataset.stream) {
    blocks_ = list_blocks(dataset, ceil_div(window_rows(dataset), kLeastBlocks));
    count_ =
        std::max<Index>(1, ceil_div(std::ssize(blocks_), window_rows(dataset) / longest(blocks_)));
  }
  count_ = group.max(count_);
  if (!dataset.stream && count_ > 1) {
    blocks_ =
        list_blocks(dataset, std::max<Index>(1, dataset.rows.count / (count_ * kLeastBlocks)));
  }
  const Index capacity = ceil_div(std::ssize(blocks_), count_) * longest(blocks_);
  for (Slot& slot : slots_) {
    if (copies()) slot.store.emplace(dataset.rows, capacity);
    slot.order.reserve(capacity);
  }
}

void Windows::fill(Slot& slot, Index number) const {
  slot.order.clear();
  if (copies()) {
    std::vector<Range> blocks = blocks_;
    if (order_ != Order::sequential)
      Random(seed_, Stream::blocks, number / count_, rank_).shuffle(std::span(blocks));
    const Range own = split(std::ssize(blocks), number % count_, count_);
    std::sort(blocks.begin() + own.begin, blocks.begin() + own.end,
              [](Range first, Range second) { return first.begin < second.begin; });
    Index at = 0;
    for (const Range& block : std::span(blocks).subspan(own.begin, own.size())) {
      subset_.dataset().read(block, *slot.store, at);
      subset_.list_members(block, at, slot.order);
      at += block.size();
    }
  } else {
    subset_.list_members({0, subset_.dataset().rows.count}, 0, slot.order);
  }
  if (order_ == Order::shuffled)
    Random(seed_, Stream::rows, number, rank_).shuffle(std::span(slot.order));
}

Window Windows::open(Index epoch, Index window) {
  const Index number = epoch * count_ + window;
  Slot& slot = slots_[0];
  if (ahead_.valid()) ahead_.get();
  if (number == ahead_number_) {
    std::swap(slot, slots_[1]);
  } else {
    fill(slot, number);
  }
  if (!copies()) return {subset_.dataset().rows, Selection::of(slot.order)};
  ahead_number_ = number + 1;
  ahead_ = std::async(std::launch::async, [this, number] {
    leave_parents_place();
    fill(slots_[1], number + 1);
  });
  return {slot.store->rows(), Selection::of(slot.order)};
}

Selection Windows::sample(Index epoch, Index window, Index steps, Index batch) {
  Random random(seed_, Stream::rows, epoch * count_ + window, rank_);
  std::vector<RowNumber>& pool = slots_[0].order;
  draws_.clear();
  for (Index step = 0; step < steps; ++step) {
    random.draw(std::span(pool), batch);
    draws_.insert(draws_.end(), pool.begin(), pool.begin() + batch);
  }
  return Selection::of(draws_);
}

}  // namespace mlp::train
