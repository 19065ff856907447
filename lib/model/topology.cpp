#include "model/topology.hpp"

#include <bit>

namespace mlp {
namespace {

// Calls visit(stored weight, index in the public order). It goes a cache line of outputs at a time,
// so that both sides of the transposition stay in cache.
template <class Float, class Visit>
void for_each_weight(const Layer& layer, Float* parameters, Visit visit) {
  for (Index first = 0; first < layer.outputs; first += kLineFloats) {
    const Index count = std::min(kLineFloats, layer.outputs - first);
    const MatrixView<Float> block = layer.weights(parameters, 0, first);
    for (Index inputs = 0; inputs < layer.inputs; inputs += kLineFloats) {
      const Index last = std::min(inputs + kLineFloats, layer.inputs);
      for (Index unit = 0; unit < count; ++unit) {
        for (Index input = inputs; input < last; ++input) {
          visit(block.row(input)[unit], (first + unit) * layer.inputs + input);
        }
      }
    }
  }
}

}  // namespace

void Layer::read(const Parameters& parameters, float* weight, float* bias) const {
  if (weight != nullptr) {
    for_each_weight(*this, parameters.data(), [&](float stored, Index at) { weight[at] = stored; });
  }
  if (bias != nullptr) std::copy_n(parameters.data() + bias_offset, outputs, bias);
}

void Layer::write(const float* weight, const float* bias, Parameters& parameters) const {
  if (weight != nullptr) {
    for_each_weight(*this, parameters.data(),
                    [&](float& stored, Index at) { stored = weight[at]; });
  }
  if (bias != nullptr) std::copy_n(bias, outputs, parameters.data() + bias_offset);
}

Topology::Topology(std::span<const Index> widths, std::span<const Activation> activations) {
  const Index depth = std::ssize(activations);
  if (depth < 1 || std::ssize(widths) != depth + 1) {
    fail(MLP_ERROR_ARGUMENT, "a network needs at least one layer, each with an activation");
  }
  if (depth > MLP_MAX_LAYERS) {
    fail(MLP_ERROR_LIMIT, depth, " layers are past the limit of ", Index{MLP_MAX_LAYERS});
  }
  for (const Index width : widths) {
    if (width < 1) fail(MLP_ERROR_ARGUMENT, "a width must be at least 1, not ", width);
    if (width > MLP_MAX_WIDTH) {
      fail(MLP_ERROR_LIMIT, "a width of ", width, " is past the limit of ", Index{MLP_MAX_WIDTH});
    }
    widest_ = std::max(widest_, width);
  }
  for (Index index = 0; index < depth; ++index) {
    if (activations[index].kind == ActivationKind::softmax && index + 1 < depth) {
      fail(MLP_ERROR_ARGUMENT, "softmax is for the output layer only, not for layer ", index);
    }
    layers_.push_back({widths[index], widths[index + 1], activations[index], storage_size_, 0});
    storage_size_ += widths[index] * padded(widths[index + 1]);
    parameter_count_ += (widths[index] + 1) * widths[index + 1];
  }
  if (parameter_count_ > MLP_MAX_PARAMETERS) {
    fail(MLP_ERROR_LIMIT, parameter_count_, " parameters are past the limit of ",
         Index{MLP_MAX_PARAMETERS});
  }
  for (Layer& layer : layers_) {
    layer.bias_offset = storage_size_;
    storage_size_ += padded(layer.outputs);
  }
}

void Topology::read(const Parameters& parameters, float* values) const {
  for (const Layer& layer : layers_) {
    layer.read(parameters, values, values + layer.outputs * layer.inputs);
    values += layer.outputs * (layer.inputs + 1);
  }
}

void Topology::write(const float* values, Parameters& parameters) const {
  for (const Layer& layer : layers_) {
    layer.write(values, values + layer.outputs * layer.inputs, parameters);
    values += layer.outputs * (layer.inputs + 1);
  }
}

bool all_finite(std::span<const float> values) {
  // On the bits and without an early exit, so that the loop vectorises and raises no exception.
  constexpr std::uint32_t kExponent = 0x7f800000;
  std::uint32_t found = 0;
  for (const float value : values) {
    found |= (std::bit_cast<std::uint32_t>(value) & kExponent) == kExponent ? 1U : 0U;
  }
  return found == 0;
}

}  // namespace mlp
