// The rows to train on, or to validate on.
#pragma once

#include "core/random.hpp"
#include "network/checks.hpp"
#include "train/group.hpp"

namespace mlp::train {

class Subset {
 public:
  // The rows of `dataset` whose flag in `members` is set, or all if there are no flags. Throws
  // unless its columns fit the network.
  Subset(const Network& network, Dataset dataset, std::vector<bool> members = {});

  [[nodiscard]] const Dataset& dataset() const { return dataset_; }
  [[nodiscard]] const Binding& binding() const { return binding_; }
  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] const Network& network() const { return *network_; }
  [[nodiscard]] BoundRows bound(const Rows& rows, Index first_row = 0) const {
    return {{*network_, binding_, rows, &weighting}, dataset_.schema, first_row};
  }
  // After the network's fill values have changed.
  void bind_again();

  // Appends the members among `range`, numbered as if the range began at row `at`.
  void list_members(Range range, Index at, std::vector<RowNumber>& list) const;
  // Calls visit(a piece of the dataset, the members in it).
  using Visit = std::function<void(const BoundRows&, const Selection&)>;
  void for_each_piece(const Visit& visit) const;

  Weighting weighting;
  Index total = 0;  // members over the whole group

 private:
  const Network* network_;
  Dataset dataset_;
  Binding binding_;
  std::vector<bool> members_;
  std::vector<RowNumber> member_list_;  // the same, if the rows are in memory
  Index count_;
};

// All rows but those of weight 0, which must not touch even the scaling.
Subset rows_that_count(const Network& network, const Dataset& dataset);

// Counts the rows of each of the network's classes; without classes, all count as one.
std::vector<Index> count_classes(const Subset& subset);
// The same, after checking the labels, targets, weights and derivatives.
std::vector<Index> check_and_count(const Subset& subset, Loss loss);

// Sets the subset's total, and throws if that is 0. `what` says which rows these are.
void check_has_rows(Subset& subset, const Group& group, const char* what);
// Runs `work`, and says that any error of it is about the validation rows if they `are_given`.
void about_validation(bool are_given, const std::function<void()>& work);

struct Split {
  Subset training;
  Subset validation;
};

// Holds out a random `fraction` of each class of `all`, but never a class's last row.
Split split_rows(const Subset& all, std::span<const Index> class_counts, double fraction,
                 Random random);

}  // namespace mlp::train
