#include "train/sample.hpp"

namespace mlp::train {
namespace {

// The parts of a row that any process has.
Rows shape_of_sample(const Subset& subset, const Group& group) {
  const Network& network = subset.network();
  const Rows& own = subset.dataset().rows;
  const auto part = [](Index columns) { return ArrayView{nullptr, MLP_FLOAT64, columns, 0}; };
  const bool labelled = group.max(own.classes) > 0;
  return {0,
          part(network.inputs()),
          part(labelled ? 0 : network.outputs()),
          {},
          labelled ? network.classes() : 0,
          nullptr,
          part(group.max(own.derivatives.columns) > 0 ? network.outputs() * network.inputs() : 0)};
}

Index width_of(const Rows& shape) {
  return shape.features.columns + shape.targets.columns + shape.derivatives.columns;
}

}  // namespace

Index rows_that_fit(const Subset& subset, Index values, const Group& group) {
  const Dataset& dataset = subset.dataset();
  if (dataset.stream)
    values = std::min(values, dataset.stream->memory_budget() / 4 / Index{sizeof(double)});
  return std::min(subset.total,
                  -group.max(-values) / (width_of(shape_of_sample(subset, group)) + 2));
}

Range Sample::add(const Subset& subset, Index most, std::int64_t seed, const Group& group) {
  if (weights_.empty()) shape_ = shape_of_sample(subset, group);
  const Index inputs = shape_.features.columns;
  const Index targets = shape_.targets.columns;
  const Index width = width_of(shape_);
  // Each process fills its own run of the new rows, and a sum completes them.
  Index wanted = ceil_div(subset.count() * std::min(most, subset.total), subset.total);
  std::vector<double> counts(group.size());
  counts[group.rank()] = static_cast<double>(wanted);
  group.reduce(counts, MLP_SUM);
  const Index first = count();
  Index at = first;
  Index end = first;
  for (Index rank = 0; rank < group.size(); ++rank) {
    end += static_cast<Index>(counts[rank]);
    if (rank < group.rank()) at = end;
  }
  values_.resize(end * width);
  weights_.resize(end);
  std::vector<double> classes(end);

  // Selection sampling, as in split_rows().
  Random random(seed, Stream::sample, first, group.rank());
  Index left = subset.count();
  subset.for_each_piece([&](const BoundRows& piece, const Selection& rows) {
    for (Index index = 0; index < rows.size(); ++index) {
      if (random.below(left--) >= wanted) continue;
      const Index row = rows[index];
      double* to = &values_[at * width];
      for (Index i = 0; i < inputs; ++i) *to++ = piece.input(row, i);
      for (Index i = 0; i < targets; ++i) {
        // The validation rows may have labels where the training rows have probabilities.
        *to++ =
            piece.rows.classes > 0 ? (piece.hot_output(row) == i ? 1 : 0) : piece.target(row, i);
      }
      for (Index i = 0; i < shape_.derivatives.columns; ++i)
        *to++ = piece.has_derivatives() ? piece.derivative(row, i / inputs, i % inputs)
                                        : std::numeric_limits<double>::quiet_NaN();
      if (shape_.classes > 0) classes[at] = static_cast<double>(piece.class_of(row));
      weights_[at++] = piece.rows.weights.columns > 0 ? piece.rows.weights.at(row, 0) : 1;
      --wanted;
    }
  });
  group.reduce(std::span(values_).subspan(first * width), MLP_SUM);
  group.reduce(std::span(weights_).subspan(first), MLP_SUM);
  group.reduce(classes, MLP_SUM);
  labels_.resize(end);
  for (Index row = first; row < end; ++row) labels_[row] = static_cast<std::int32_t>(classes[row]);
  return {first, end};
}

Rows Sample::rows() const {
  Rows rows = shape_;
  rows.count = count();
  rows.labels = labels_.data();
  const double* next = values_.data();
  for (ArrayView* part : {&rows.features, &rows.targets, &rows.derivatives}) {
    if (part->columns > 0) *part = {next, MLP_FLOAT64, part->columns, width_of(shape_)};
    next += part->columns;
  }
  return rows;
}

}  // namespace mlp::train
