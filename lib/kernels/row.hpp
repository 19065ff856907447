// One row through a small network in one call. Its products take nanoseconds, so going through
// tiles and a dispatch for each kernel would cost more than the arithmetic.
#pragma once

#include "kernels/loss.hpp"
#include "model/model.hpp"

namespace mlp::kernels {

constexpr Index kMostRowLayers = 12;

// Each layer must be one panel, and the whole row's values must fit on the stack.
inline bool fits_row_kernels(const Topology& topology) {
  return topology.widest() <= kPanelWidth && std::ssize(topology.layers()) <= kMostRowLayers;
}

// Returns false if the row came out as NaN.
bool predict_row(const Model& model, const ArrayView& x, const MutableArray& y);

// What the forward pass leaves for the backward one.
struct alignas(64) RowTrace {
  float values[kMostRowLayers + 1][kPanelWidth];  // the inputs, then each layer's outputs
  float slopes[kMostRowLayers][kPanelWidth];
  float upstream[kPanelWidth];
};

struct RowLesson {
  const Model& model;
  const Rows& rows;
  float* parameters;
  Activation last;  // the output layer's, before the loss
  Objective objective;
  float rate;
};

// Returns the row's weighted loss. `hot_output` is for labelled rows, as in Answers.
float score_row(const RowLesson& lesson, Index row, std::int32_t hot_output, float weight,
                RowTrace& trace);

// The step of plain descent that follows score_row.
void descend_row(const RowLesson& lesson, RowTrace& trace);

}  // namespace mlp::kernels
