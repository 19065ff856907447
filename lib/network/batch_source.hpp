// A dataset's rows as one network sees them.
#pragma once

#include "data/binding.hpp"
#include "data/selection.hpp"
#include "network/network.hpp"

namespace mlp {

inline Shape shape_of(const Network& network) {
  return {network.schema, network.columns(), network.outputs(), network.classes()};
}

// Rows that need encoding pass through a buffer of this many.
constexpr Index kEncodedRows = 16;

// Calls visit(array, its rows, index in `selection` of the first) over the selected rows as `map`
// encodes them. `scratch` has room for kEncodedRows encoded rows, unless the map is direct.
template <class Visit>
void for_each_encoded(const ColumnMap& map, const ArrayView& from, const Selection& selection,
                      double* scratch, const Visit& visit) {
  if (map.is_direct()) return visit(from, selection, 0);
  for (Index first = 0; first < selection.size(); first += kEncodedRows) {
    const Selection some = selection.chunk(first, kEncodedRows);
    for (Index i = 0; i < some.size(); ++i) map.encode(from, some[i], scratch + i * map.width());
    visit(ArrayView{scratch, MLP_FLOAT64, map.width(), map.width()}, Selection::first(some.size()),
          first);
  }
}

// A row counts for its own weight, times its class's, times `factor`.
struct Weighting {
  std::vector<double> classes;  // none: all 1
  double factor = 1;
};

struct BatchSource {
  const Network& network;
  const Binding& binding;
  Rows rows;
  const Weighting* weighting = nullptr;  // null: every row counts once

  [[nodiscard]] bool encodes() const {
    return !binding.features.is_direct() || !binding.targets.is_direct();
  }
  [[nodiscard]] bool is_weighted() const {
    return weighting != nullptr && (rows.weights.columns > 0 || !weighting->classes.empty());
  }
  [[nodiscard]] bool has_derivatives() const { return rows.derivatives.columns > 0; }
  [[nodiscard]] const ArrayView& array(mlp_side side) const {
    return side == MLP_INPUTS ? rows.features : rows.targets;
  }
  [[nodiscard]] const ColumnMap& map(mlp_side side) const {
    return side == MLP_INPUTS ? binding.features : binding.targets;
  }

  // These three are in the user's units. A derivative that is not known is NaN.
  [[nodiscard]] double input(Index row, Index index) const {
    return binding.features.value(rows.features, row, index);
  }
  [[nodiscard]] double target(Index row, Index output) const {
    return binding.targets.value(rows.targets, row, output);
  }
  [[nodiscard]] double derivative(Index row, Index output, Index index) const;
  // Rows' derivatives in the network's units, at output * output_step + input * input_step of each.
  template <class T>
  void scale_derivatives(const Selection& selection, MatrixView<T> to, Index output_step,
                         Index input_step) const;

  // The network's class of a row: its label, or else its likeliest target.
  [[nodiscard]] Index class_of(Index row) const;
  // The output whose target is 1, or -1. A binary network's one output stands for class 1.
  [[nodiscard]] std::int32_t hot_output(Index row) const {
    return binding.model_class(rows.labels[row]) - (network.task == Task::binary ? 1 : 0);
  }
  [[nodiscard]] double weight_of(Index row) const;
};

}  // namespace mlp
