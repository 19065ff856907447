// One row through a small network in one call. Its products take nanoseconds, so going through a
// pass, with a dispatch for each kernel, would cost more than the arithmetic.
#pragma once

#include "data/source.hpp"
#include "kernels/loss.hpp"
#include "network/network.hpp"

namespace mlp::kernels::inline MLP_REAL {

// Each layer must be one panel, and the row's values must fit on the stack.
constexpr Index kMostRowSlots = 24;
constexpr Index kMostRowLayers = 12;
constexpr Index kMostHessianInputs = 16;

inline bool fits_predict_row(const Graph& graph) {
  return graph.widest() <= kPanelWidth && std::ssize(graph.slot_widths()) <= kMostRowSlots &&
         graph.has_only(1U << MLP_NODE_DENSE | 1U << MLP_NODE_ACTIVATION | 1U << MLP_NODE_ADD);
}
// Returns false if the row came out as NaN.
bool predict_row(const Network& network, const ArrayView& x, const MutableArray& y);

// The rest is for plain chains.
inline bool fits_row_trace(const Graph& graph) {
  return graph.widest() <= kPanelWidth && graph.is_chain() && graph.last() <= kMostRowLayers;
}

// For each node.
struct alignas(64) RowTrace {
  Real values[kMostRowLayers + 1][kPanelWidth];
  Real slopes[kMostRowLayers + 1][kPanelWidth];
  Real adjoints[kMostRowLayers + 1][kPanelWidth];
  Real curvatures[kMostRowLayers + 1][kPanelWidth];
};

// The forward sweep, short of any softmax.
void trace_row(const Network& network, const ArrayView& x, Index row, bool with_curvatures,
               RowTrace& trace);
// Fills the adjoints for one output or, if that is -1, from the seed in those of the last node.
void backward_row(const Network& network, Index output, RowTrace& trace);
// The Hessian that belongs to those adjoints, as a padded matrix.
void hessian_row(const Network& network, const RowTrace& trace, Matrix hessian);

// Plain descent, one row a step.
struct RowStep {
  const Network& network;
  const Rows& rows;
  Real* parameters;
  bool link;  // the last layer's activation comes before the loss
  Objective objective;
  Real rate;
};

// Returns the row's weighted loss. `hot_output` is for labelled rows, as in Answers.
Real score_row(const RowStep& step, Index row, std::int32_t hot_output, Real weight,
               RowTrace& trace);
// The update that follows score_row.
void descend_row(const RowStep& step, RowTrace& trace);

}  // namespace mlp::kernels::inline MLP_REAL
