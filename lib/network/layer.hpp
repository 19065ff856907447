// Where a node's weight and bias lie among the parameters.
#pragma once

#include "network/parameters.hpp"

namespace mlp {

// A layer's weights are stored as (inputs, outputs), cut into panels of this many outputs. A panel
// is contiguous, so a block of it fills the L1 cache evenly and a thread's units share no page with
// another's. 128 floats are the eight AVX-512 accumulators that keep both FMA pipes busy.
constexpr Index kPanelWidth = 128;

// A gain or a scale is stored as a layer with one input, which makes it a plain vector.
struct Layer {
  Index inputs = 0;
  Index outputs = 0;
  Index weight_offset = 0;
  Index bias_offset = 0;

  [[nodiscard]] Index parameter_count() const { return (inputs + 1) * outputs; }
  [[nodiscard]] Index panel_width(Index output) const {
    return std::min(kPanelWidth, padded(outputs) - (output & ~(kPanelWidth - 1)));
  }
  [[nodiscard]] Index position(Index input, Index output) const {
    const Index panel = output & ~(kPanelWidth - 1);
    return weight_offset + panel * inputs + input * panel_width(output) + (output - panel);
  }
  // The weights from `input` and `output` on, valid to the end of that output's panel.
  template <class Float>
  [[nodiscard]] MatrixView<Float> weights(Float* parameters, Index input, Index output) const {
    return {parameters + position(input, output), panel_width(output)};
  }
  // The panel that starts at `first_output`, as a layer of its own.
  [[nodiscard]] Layer panel(Index first_output) const {
    return {inputs, std::min(kPanelWidth, outputs - first_output), position(0, first_output),
            bias_offset + first_output};
  }

  // To and from the public order, in float or double: `weight` is (outputs, inputs). Either pointer
  // may be null.
  template <class T>
  void read(const Parameters& parameters, T* weight, T* bias) const;
  template <class T>
  void write(const T* weight, const T* bias, Parameters& parameters) const;
};

}  // namespace mlp
