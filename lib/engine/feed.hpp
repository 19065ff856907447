// Turns a dataset's rows into tiles in the network's units.
#pragma once

#include "data/selection.hpp"
#include "kernels/loss.hpp"
#include "model/checks.hpp"

namespace mlp::engine {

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

// Room for a tile's answers.
struct AnswerBuffers {
  Matrix targets;
  std::int32_t* hot_outputs;
  float* weights;
};

struct Feed {
  const Model& model;
  const Binding& binding;
  Rows rows;
  const Weighting* weighting = nullptr;  // null: every row counts once

  [[nodiscard]] bool encodes() const {
    return !binding.features.is_direct() || !binding.targets.is_direct();
  }
  [[nodiscard]] bool is_weighted() const {
    return weighting != nullptr && (rows.weights.columns > 0 || !weighting->classes.empty());
  }

  void gather_inputs(const Selection& selection, Matrix to, double* scratch) const;
  kernels::Answers gather_answers(const Selection& selection, const AnswerBuffers& to,
                                  double* scratch) const;

  // In the user's units.
  [[nodiscard]] double target(Index row, Index output) const {
    return rows.targets.at(
        row, binding.targets.is_direct() ? output : binding.targets.entries()[output].column);
  }
  // The model's class of a row: its label, or else its likeliest target.
  [[nodiscard]] Index class_of(Index row) const;
  // The output whose target is 1, or -1. A binary model's one output stands for class 1.
  [[nodiscard]] std::int32_t hot_output(Index row) const {
    return binding.model_class(rows.labels[row]) - (model.task() == Task::binary ? 1 : 0);
  }
  [[nodiscard]] double weight_of(Index row) const;
};

// The model's loss, with the label smoothing of its settings or without any.
kernels::Objective objective_of(const Model& model, bool smooth_labels);

void prefetch_rows(const Rows& rows, const Selection& some);

// Prefetches the next tile's rows a few at a time between the products of the present one, so that
// the memory's latency hides behind arithmetic.
class Lookahead {
 public:
  void aim(const Rows* rows, const Selection& next);
  void advance() {
    ++calls_;
    if (done_ < next_.size()) prefetch();
  }

 private:
  void prefetch();

  const Rows* rows_ = nullptr;
  Selection next_;
  Index done_ = 0;
  Index pace_ = 0;   // rows a call
  Index calls_ = 0;  // during this tile, which the next will be like
};

}  // namespace mlp::engine
