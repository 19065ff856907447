// The shape of a network, and where its parameters lie in one flat buffer.
#pragma once

#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "formulas/kinds.hpp"

namespace mlp {

// Weights, or anything with a value per weight: a gradient, an optimizer's moment. All layers'
// weights come first, then all biases. Padding is zero and stays zero.
using Parameters = Buffer<float>;

// A layer's weights are stored as (inputs, outputs), cut into panels of this many outputs. A panel
// is contiguous, so a block of it fills the L1 cache evenly and a thread's units share no page with
// another's. 128 floats are the eight AVX-512 accumulators that keep both FMA pipes busy.
constexpr Index kPanelWidth = 128;

struct Layer {
  Index inputs = 0;
  Index outputs = 0;
  Activation activation;
  Index weight_offset = 0;
  Index bias_offset = 0;

  // The weights from `input` and `output` on, valid to the end of that output's panel.
  template <class Float>
  [[nodiscard]] MatrixView<Float> weights(Float* parameters, Index input, Index output) const {
    const Index panel = output & ~(kPanelWidth - 1);
    const Index width = std::min(kPanelWidth, padded(outputs) - panel);
    return {parameters + weight_offset + panel * inputs + input * width + (output - panel), width};
  }

  // To and from the public order: `weight` is (outputs, inputs). Either pointer may be null.
  void read(const Parameters& parameters, float* weight, float* bias) const;
  void write(const float* weight, const float* bias, Parameters& parameters) const;
};

class Topology {
 public:
  Topology() = default;
  // `widths` has the inputs first, and one entry more than `activations`. Throws past a limit.
  Topology(std::span<const Index> widths, std::span<const Activation> activations);

  [[nodiscard]] const std::vector<Layer>& layers() const { return layers_; }
  [[nodiscard]] Index inputs() const { return layers_.front().inputs; }
  [[nodiscard]] Index outputs() const { return layers_.back().outputs; }
  [[nodiscard]] Index widest() const { return widest_; }  // of inputs and layers
  // Weights and biases as the user counts them.
  [[nodiscard]] Index parameter_count() const { return parameter_count_; }
  // Floats in a Parameters buffer, and how many of them come before the biases.
  [[nodiscard]] Index storage_size() const { return storage_size_; }
  [[nodiscard]] Index weight_storage_size() const { return layers_.front().bias_offset; }

  // To and from one vector in the public order: each layer's weight, then its bias.
  void read(const Parameters& parameters, float* values) const;
  void write(const float* values, Parameters& parameters) const;

 private:
  std::vector<Layer> layers_;
  Index widest_ = 0;
  Index parameter_count_ = 0;
  Index storage_size_ = 0;
};

bool all_finite(std::span<const float> values);

}  // namespace mlp
