// The formulas that exist, and their names in options and files.
#pragma once

#include <array>
#include <string>

#include "core/names.hpp"

namespace mlp {

enum class ActivationKind {
  identity,
  relu,
  leaky_relu,
  elu,
  sigmoid,
  tanh,
  gelu,
  gelu_tanh,
  silu,
  softplus,
  exp,
  softmax,  // on whole rows, and for the output layer only
};
inline Names names_of(ActivationKind /*tag*/) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"identity", "relu", "leaky_relu", "elu", "sigmoid", "tanh",
                                       "gelu", "gelu_tanh", "silu", "softplus", "exp", "softmax"});
  return kNames;
}

struct Activation {
  ActivationKind kind = ActivationKind::identity;
  float alpha = 0;  // leaky ReLU's slope below zero, or ELU's limit there

  // "tanh", "leaky_relu" or "leaky_relu:0.2".
  static Activation parse(std::string_view text);
  [[nodiscard]] std::string name() const;
  bool operator==(const Activation&) const = default;
};

enum class Loss { cross_entropy, binary_cross_entropy, mse, mae, huber, poisson, half_sse };
inline Names names_of(Loss /*tag*/) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"cross_entropy", "binary_cross_entropy", "mse", "mae", "huber", "poisson", "half_sse"});
  return kNames;
}

// The output activation that is folded into `loss`, which then works on the values before it and
// cannot overflow; identity for a loss that compares the outputs themselves.
constexpr ActivationKind link_of(Loss loss) {
  switch (loss) {
    case Loss::cross_entropy: return ActivationKind::softmax;
    case Loss::binary_cross_entropy: return ActivationKind::sigmoid;
    case Loss::poisson: return ActivationKind::exp;
    default: return ActivationKind::identity;
  }
}

enum class Optimizer { sgd, rmsprop, adam, adamw, lbfgs };
inline Names names_of(Optimizer /*tag*/) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"sgd", "rmsprop", "adam", "adamw", "lbfgs"});
  return kNames;
}

}  // namespace mlp
