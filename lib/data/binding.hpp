// How a dataset's columns, categories and classes line up with a model's.
#pragma once

#include "data/source.hpp"

namespace mlp {

// Turns a dataset's row into the model's inputs, or into its targets.
class ColumnMap {
 public:
  struct Entry {
    Index column;       // in the dataset
    Index first_input;  // in the model
    Index inputs;
    std::vector<Index> categories;  // the model's for each of the dataset's, or -1; or none
    bool has_gaps;
    double fill;

    // The cell as a value or as one of the model's categories; NaN for a gap or an unknown one.
    [[nodiscard]] double translate(double cell) const;
  };

  ColumnMap() = default;
  explicit ColumnMap(std::vector<Entry> entries);

  // One for each of the model's columns; none if the rows can be used as they are.
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] bool is_direct() const { return entries_.empty(); }
  [[nodiscard]] Index width() const { return entries_.back().first_input + entries_.back().inputs; }

  // The dataset's column behind one of the model's inputs; -1 if that is a category.
  [[nodiscard]] Index numeric_column(Index input) const {
    if (is_direct()) return input;
    const Entry& entry = entries_[entry_of_input_[input]];
    return entry.categories.empty() ? entry.column : -1;
  }
  // What encode() gives for one input.
  [[nodiscard]] double value(const ArrayView& from, Index row, Index input) const {
    return is_direct() ? from.at(row, input) : encoded_value(from, row, input);
  }
  // Whatever cannot be encoded becomes NaN.
  void encode(const ArrayView& from, Index row, double* to) const;

 private:
  [[nodiscard]] double encoded_value(const ArrayView& from, Index row, Index input) const;

  std::vector<Entry> entries_;
  std::vector<Index> entry_of_input_;
};

// One side of a binding: the names and the counts that go with them.
struct Shape {
  const Schema& schema;
  Index columns;  // before encoding
  Index targets;  // a model's outputs
  Index classes;

  static Shape of(const Dataset& dataset) {
    return {dataset.schema, dataset.rows.features.columns, dataset.rows.targets.columns,
            dataset.rows.classes};
  }
};

struct Binding {
  ColumnMap features;
  ColumnMap targets;
  std::vector<std::int32_t> classes;  // the model's for each of the dataset's, or -1; or none

  [[nodiscard]] std::int32_t model_class(std::int32_t label) const {
    return classes.empty() ? label : classes[label];
  }
};

// Both throw an error that names what does not fit. The second binds labels or targets too.
ColumnMap bind_features(const Shape& model, const Shape& dataset);
Binding bind(const Shape& model, const Shape& dataset);

}  // namespace mlp
