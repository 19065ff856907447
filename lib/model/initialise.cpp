#include "model/initialise.hpp"

#include "core/random.hpp"

namespace mlp {
namespace {

// Rectifiers pass half of the variance, which He's scheme makes up for.
Init fitting_init(ActivationKind kind) {
  using enum ActivationKind;
  const bool rectifies = kind == relu || kind == leaky_relu || kind == elu || kind == gelu ||
                         kind == gelu_tanh || kind == silu || kind == softplus || kind == mish;
  if (kind == sine) return Init::siren;
  return rectifies ? Init::he : Init::glorot;
}

// A layer's own activation, or else that of an activation node which takes it.
Activation activation_after(const Graph& graph, Index layer) {
  for (Index node = layer + 1; node < graph.size() && graph[layer].activation == Activation{};
       ++node) {
    if (graph[node].kind == MLP_NODE_ACTIVATION && graph[node].sources[0] == layer)
      return graph[node].activation;
  }
  return graph[layer].activation;
}

// Each branch of a skip connection adds its variance, so a long row of them starts small.
std::vector<double> branch_factors(const Graph& graph) {
  const auto adds = std::count_if(graph.nodes().begin(), graph.nodes().end(),
                                  [](const Node& node) { return node.kind == MLP_NODE_ADD; });
  const double blocks = static_cast<double>(adds) / static_cast<double>(graph.members().size());
  std::vector<double> factors(graph.size(), 1);
  for (const Node& node : graph.nodes()) {
    if (node.kind == MLP_NODE_ADD)
      factors[std::max(node.sources[0], node.sources[1])] = 1 / std::sqrt(1 + blocks);
  }
  return factors;
}

class LayerDraws {
 public:
  LayerDraws(const Graph& graph, Index index, const Settings& settings, Random& random)
      : random_(random),
        inputs_(static_cast<double>(graph[index].layer.inputs)),
        outputs_(static_cast<double>(graph[index].width)) {
    const Activation activation = activation_after(graph, index);
    init_ = settings.init.value_or(fitting_init(activation.kind));
    // SIREN: the first layer spans the frequency, and later ones divide it out again.
    const double frequency =
        activation.kind == ActivationKind::sine ? std::abs(activation.alpha) : 1;
    siren_limit_ = graph[graph[index].sources[0]].is_trained ? std::sqrt(6 / inputs_) / frequency
                                                             : 1 / inputs_;
  }

  double weight() {
    switch (init_) {
      case Init::he: return within(std::sqrt(6 / inputs_));
      case Init::glorot: return within(std::sqrt(6 / (inputs_ + outputs_)));
      case Init::lecun: return random_.normal() / std::sqrt(inputs_);
      case Init::siren: return within(siren_limit_);
      default: return static_cast<double>(random_.below(1 << 24)) * 0x1p-24;  // never rounds to 1
    }
  }

  double bias() {
    if (init_ == Init::siren) return within(1 / std::sqrt(inputs_));
    // That scheme draws thresholds, and a bias is a threshold's negative.
    return init_ == Init::unit_uniform ? -weight() : 0;
  }

 private:
  double within(double limit) { return limit * (2 * random_.uniform() - 1); }

  Random& random_;
  double inputs_, outputs_;
  Init init_;
  double siren_limit_;
};

template <class T>
void initialise(const Graph& graph, const Settings& settings, std::span<T> parameters) {
  Random random(settings.seed, Stream::weights);
  const std::vector<double> factors = branch_factors(graph);
  for (const Index index : graph.layers()) {
    const Layer& layer = graph[index].layer;
    LayerDraws draws(graph, index, settings, random);
    for (Index input = 0; input < layer.inputs; ++input) {
      for (Index output = 0; output < layer.outputs; ++output)
        parameters[layer.position(input, output)] = static_cast<T>(draws.weight() * factors[index]);
    }
    for (Index output = 0; output < layer.outputs; ++output)
      parameters[layer.bias_offset + output] = static_cast<T>(draws.bias());
  }
  for (const Node& node : graph.nodes()) {
    if (node.kind == MLP_NODE_LAYER_NORM)
      std::fill_n(&parameters[node.layer.weight_offset], node.width, T{1});
  }
}

}  // namespace

void initialise(Network& network, const Settings& settings) {
  network.parameters.visit([&](auto values) { initialise(network.graph, settings, values); });
}

}  // namespace mlp
