// The rows to train on, or to validate on.
#pragma once

#include "engine/feed.hpp"
#include "train/group.hpp"

namespace mlp::train {

class Subset {
 public:
  // The rows of `dataset` whose flag in `members` is set, or all if there are no flags. Throws
  // unless its columns fit the model.
  Subset(const Model& model, Dataset dataset, std::vector<bool> members = {});

  [[nodiscard]] const Dataset& dataset() const { return dataset_; }
  [[nodiscard]] const Binding& binding() const { return binding_; }
  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] engine::Feed feed(const Rows& rows) const {
    return {*model_, binding_, rows, &weighting};
  }
  [[nodiscard]] BoundRows bound(const Rows& rows, Index first_row) const {
    return {*model_, dataset_.schema, binding_, rows, first_row};
  }
  // After the model's fill values have changed.
  void bind_again();

  // Appends the members among `range`, numbered as if the range began at row `at`.
  void list_members(Range range, Index at, std::vector<RowNumber>& list) const;
  // Calls visit(a piece of the dataset, the members in it, the number of its first row).
  using Visit = std::function<void(const engine::Feed&, const Selection&, Index)>;
  void for_each_piece(const Visit& visit) const;

  engine::Weighting weighting;
  Index total = 0;  // members over the whole group

 private:
  const Model* model_;
  Dataset dataset_;
  Binding binding_;
  std::vector<bool> members_;
  std::vector<RowNumber> member_list_;  // the same, if the rows are in memory
  Index count_;
};

// All rows but those of weight 0, which must not touch even the scaling.
Subset rows_that_count(const Model& model, const Dataset& dataset);

// Checks the labels, targets and weights, and counts the rows of each of the model's classes; for a
// model without classes, all count as one.
std::vector<Index> check_and_count(const Subset& subset, Index classes);

struct Split {
  Subset training;
  Subset validation;
};

// Holds out a random `fraction` of each class of `all`, but never a class's last row.
Split split_rows(const Model& model, const Subset& all, std::span<const Index> class_counts,
                 double fraction, Index rank);

// The weighted mean loss over the whole group.
double mean_loss(const Subset& subset, const Model& model, const Parameters& parameters,
                 const Group& group);

}  // namespace mlp::train
