// The order of an epoch's rows. An epoch is a series of windows, each in memory at once: just one,
// unless the dataset is streamed. A stream's blocks are shuffled among the windows and each
// window's rows among themselves, so even a file sorted by class gives mixed batches.
#pragma once

#include <future>

#include "model/settings.hpp"
#include "train/subset.hpp"

namespace mlp::train {

struct Window {
  Rows rows;
  Selection order;
};

class Windows {
 public:
  // Every process of the group gets the same number of windows.
  Windows(const Subset& subset, const Settings& settings, const Group& group);

  [[nodiscard]] Index count() const { return count_; }

  // Valid until the next call. A stream's following window is read meanwhile.
  Window open(Index epoch, Index window);

  // For the sampled order: replaces the window's rows by `steps` fresh draws of `batch` each.
  Selection sample(Index epoch, Index window, Index steps, Index batch);

 private:
  struct Slot {
    std::optional<RowStore> store;
    std::vector<RowNumber> order;
  };

  void fill(Slot& slot, Index number) const;
  [[nodiscard]] bool copies() const { return !blocks_.empty(); }

  const Subset& subset_;
  std::int64_t seed_;
  Order order_;
  Index rank_;
  Index count_ = 1;
  std::vector<Range> blocks_;
  std::array<Slot, 2> slots_;
  std::vector<RowNumber> draws_;
  Index ahead_number_ = -1;  // counted through the epochs
  std::future<void> ahead_;  // last, so that it ends before the slots go
};

}  // namespace mlp::train
