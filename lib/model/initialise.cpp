#include "model/initialise.hpp"

#include "core/random.hpp"

namespace mlp {
namespace {

// Rectifiers pass half of the variance, which He's scheme makes up for.
Init fitting_init(ActivationKind kind) {
  using enum ActivationKind;
  const bool rectifies = kind == relu || kind == leaky_relu || kind == elu || kind == gelu ||
                         kind == gelu_tanh || kind == silu || kind == softplus;
  return rectifies ? Init::he : Init::glorot;
}

float draw_weight(Init init, const Layer& layer, Random& random) {
  const auto inputs = static_cast<double>(layer.inputs);
  const auto outputs = static_cast<double>(layer.outputs);
  const auto within = [&](double limit) {
    return static_cast<float>(limit * (2 * random.uniform() - 1));
  };
  switch (init) {
    case Init::he: return within(std::sqrt(6 / inputs));
    case Init::glorot: return within(std::sqrt(6 / (inputs + outputs)));
    case Init::lecun: return static_cast<float>(random.normal() / std::sqrt(inputs));
    default: return static_cast<float>(random.below(1 << 24)) * 0x1p-24F;  // never rounds to 1
  }
}

}  // namespace

void initialise(const Topology& topology, const Settings& settings, Parameters& parameters) {
  Random random(settings.seed, Stream::weights);
  for (const Layer& layer : topology.layers()) {
    const Init init = settings.init.value_or(fitting_init(layer.activation.kind));
    for (Index input = 0; input < layer.inputs; ++input) {
      for (Index output = 0; output < layer.outputs; ++output) {
        *layer.weights(parameters.data(), input, output).data = draw_weight(init, layer, random);
      }
    }
    if (init != Init::unit_uniform) continue;
    // The scheme draws thresholds, and a bias is a threshold's negative.
    for (Index output = 0; output < layer.outputs; ++output) {
      parameters[layer.bias_offset + output] = -draw_weight(init, layer, random);
    }
  }
}

}  // namespace mlp
