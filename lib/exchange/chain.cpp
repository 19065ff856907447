#include "exchange/chain.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace mlp::exchange {
namespace {

// Identity layers are the only weights that the file does not hold, so they have a limit.
constexpr Index kMaxIdentityWeights = Index{1} << 24;

bool changes_nothing(std::span<const UnitMap> maps) {
  return std::ranges::all_of(maps, [](const UnitMap& map) { return map == UnitMap{}; });
}

void fold_after(DenseLayer& layer, std::span<const UnitMap> maps) {
  if (changes_nothing(maps)) return;
  for (Index unit = 0; unit < layer.outputs; ++unit) {
    const UnitMap& map = maps[unit];
    for (float& weight : std::span(layer.weight).subspan(unit * layer.inputs, layer.inputs)) {
      weight = static_cast<float>(weight * map.gain);
    }
    layer.bias[unit] = static_cast<float>((layer.bias[unit] - map.centre) * map.gain + map.shift);
  }
}

void fold_before(DenseLayer& layer, std::span<const UnitMap> maps) {
  if (changes_nothing(maps)) return;
  for (Index unit = 0; unit < layer.outputs; ++unit) {
    double bias = layer.bias[unit];
    for (Index input = 0; input < layer.inputs; ++input) {
      float& weight = layer.weight[unit * layer.inputs + input];
      bias += weight * maps[input].at_zero();
      weight = static_cast<float>(weight * maps[input].gain);
    }
    layer.bias[unit] = static_cast<float>(bias);
  }
}

void check_width(Index width) {
  if (width < 1) fail(MLP_ERROR_FORMAT, "a layer has no units");
  if (width > MLP_MAX_WIDTH) {
    fail(MLP_ERROR_LIMIT, "a width of {} is past the limit of {}", width, Index{MLP_MAX_WIDTH});
  }
}

}  // namespace

UnitMap UnitMap::then(const UnitMap& next) const {
  if (gain == 1 && shift == 0) return {centre + next.centre, next.gain, next.shift};
  return {centre, gain * next.gain, (shift - next.centre) * next.gain + next.shift};
}

std::vector<UnitMap> batch_normalisation(std::span<const double> gamma,
                                         std::span<const double> beta, std::span<const double> mean,
                                         std::span<const double> variance, double epsilon) {
  std::vector<UnitMap> maps(mean.size());
  for (std::size_t unit = 0; unit < maps.size(); ++unit) {
    maps[unit] = {mean[unit], gamma[unit] / std::sqrt(variance[unit] + epsilon), beta[unit]};
  }
  return maps;
}

Chain::Chain(Index inputs) {
  check_width(inputs);
  pending_.resize(inputs);
}

void Chain::map(std::span<const UnitMap> maps) {
  if (maps.empty()) return;
  for (Index unit = 0; unit < width(); ++unit) {
    pending_[unit] = pending_[unit].then(maps[maps.size() == 1 ? 0 : unit]);
  }
  if (std::exchange(awaits_bias_, false) &&
      std::ranges::all_of(maps, [](const UnitMap& map) { return map.gain == 1; })) {
    fold_after(network_.layers.back(), pending_);
    pending_.assign(width(), {});
  }
}

void Chain::multiply(double factor) { map(std::array{UnitMap{.gain = factor}}); }

void Chain::scale_inputs() {
  for (UnitMap& map : pending_) {
    // No scaling can ignore an input, so a gain of zero is left for the weights.
    const UnitMap scaled = map.gain == 0 ? UnitMap{} : std::exchange(map, {});
    network_.input_scaling.offset.push_back(scaled.inverse(0));
    network_.input_scaling.scale.push_back(1 / scaled.gain);
  }
}

void Chain::dense(Floats weight, Index outputs, Floats bias) {
  check_width(outputs);
  if (std::ssize(network_.layers) == MLP_MAX_LAYERS) {
    fail(MLP_ERROR_LIMIT, "the layers are past the limit of {}", Index{MLP_MAX_LAYERS});
  }
  if (network_.layers.empty()) scale_inputs();
  awaits_bias_ = bias.empty();
  bias.resize(outputs);
  network_.layers.push_back({width(), outputs, std::move(weight), std::move(bias)});
  fold_before(network_.layers.back(), pending_);
  pending_.assign(outputs, {});
}

void Chain::add_identity_layer() {
  identity_weights_ += width() * width();
  if (identity_weights_ > kMaxIdentityWeights) {
    fail(MLP_ERROR_LIMIT,
         "an activation that follows no dense layer needs an identity layer, and {} weights of "
         "those are past the limit of {}",
         identity_weights_, kMaxIdentityWeights);
  }
  Floats weight(width() * width());
  for (Index unit = 0; unit < width(); ++unit) weight[unit * width() + unit] = 1;
  dense(std::move(weight), width(), {});
}

void Chain::activate(std::string_view name, std::optional<double> alpha) {
  if (name == "identity") return;
  if (name == "selu") {
    activate("elu", kSeluAlpha);
    return multiply(kSeluGain);
  }
  if (name == "celu") {
    multiply(1 / alpha.value_or(1));
    activate("elu");
    return multiply(alpha.value_or(1));
  }
  if (network_.layers.empty() || network_.layers.back().activation != "identity") {
    add_identity_layer();
  }
  DenseLayer& layer = network_.layers.back();
  fold_after(layer, pending_);
  layer.activation = alpha ? fmt::format("{}:{}", name, static_cast<float>(*alpha)) : name;
  pending_.assign(width(), {});
  awaits_bias_ = false;
}

void Chain::parametric_relu(std::span<const double> slopes) {
  if (slopes.empty() || std::ranges::count(slopes, slopes.front()) != std::ssize(slopes)) {
    fail(MLP_ERROR_FORMAT, "libmlp has no ReLU with a different slope for each unit");
  }
  activate("leaky_relu", slopes.front());
}

Network Chain::finish() && {
  if (network_.layers.empty()) fail(MLP_ERROR_FORMAT, "the model has no dense layer");
  if (std::ranges::count(pending_, 0.0, &UnitMap::gain) > 0) {
    // No scaling can ignore an output either.
    if (network_.layers.back().activation != "identity") add_identity_layer();
    fold_after(network_.layers.back(), pending_);
    pending_.assign(width(), {});
  }
  for (const UnitMap& map : pending_) {
    network_.output_scaling.offset.push_back(map.at_zero());
    network_.output_scaling.scale.push_back(map.gain);
  }
  return std::move(network_);
}

void fold_output_scaling(Network& network) {
  Scaling& scaling = network.output_scaling;
  std::vector<UnitMap> maps;
  for (std::size_t unit = 0; unit < scaling.scale.size(); ++unit) {
    maps.push_back(
        {0, std::exchange(scaling.scale[unit], 1), std::exchange(scaling.offset[unit], 0)});
  }
  fold_after(network.layers.back(), maps);
}

}  // namespace mlp::exchange
