// The formulas that exist, and their names in options and files.
#pragma once

#include <array>
#include <string>

#include "core/names.hpp"

namespace mlp {

enum class Precision { float32, float64 };
inline Names names_of(Precision /*tag*/) {
  static constexpr auto kNames = std::to_array<std::string_view>({"float32", "float64"});
  return kNames;
}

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
  mish,
  softsign,
  sine,
  square,
  clip,
  softmax,  // on whole rows, and for the last node only
};
inline Names names_of(ActivationKind /*tag*/) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"identity", "relu", "leaky_relu", "elu", "sigmoid", "tanh", "gelu", "gelu_tanh", "silu",
       "softplus", "exp", "mish", "softsign", "sine", "square", "clip", "softmax"});
  return kNames;
}

struct Activation {
  ActivationKind kind = ActivationKind::identity;
  // Leaky ReLU's slope below zero, ELU's limit there, the sine's frequency, or a clip's bounds.
  double alpha = 0;
  double beta = 0;

  // "tanh", "leaky_relu", "leaky_relu:0.2" or "clip:0:inf".
  static Activation parse(std::string_view text);
  [[nodiscard]] std::string name() const;
  // Whether its second derivative is anything but 0.
  [[nodiscard]] bool is_curved() const {
    using enum ActivationKind;
    return kind != identity && kind != relu && kind != leaky_relu && kind != clip;
  }
  bool operator==(const Activation&) const = default;
};

enum class Loss { cross_entropy, binary_cross_entropy, mse, mae, huber, poisson, half_sse };
inline Names names_of(Loss /*tag*/) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"cross_entropy", "binary_cross_entropy", "mse", "mae", "huber", "poisson", "half_sse"});
  return kNames;
}

struct Objective {
  Loss loss = Loss::mse;
  double huber_delta = 1;
  // Label smoothing: a target t counts as t * target_factor + target_floor.
  double target_factor = 1;
  double target_floor = 0;
  // Of the mean squared error of the Jacobian, for rows that have derivatives.
  double derivative_weight = 0;
};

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

// Until a run settles it, `automatic` acts as AdamW.
enum class Optimizer { automatic, sgd, rmsprop, adam, adamw, soap, lbfgs, lm };
inline Names names_of(Optimizer /*tag*/) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"auto", "sgd", "rmsprop", "adam", "adamw", "soap", "lbfgs", "lm"});
  return kNames;
}
constexpr bool decays_weights(Optimizer kind) {
  return kind == Optimizer::automatic || kind == Optimizer::adamw || kind == Optimizer::soap;
}
constexpr bool is_adam(Optimizer kind) { return kind == Optimizer::adam || decays_weights(kind); }
// Whether each iteration takes all rows, and counts as an epoch.
constexpr bool is_full_batch(Optimizer kind) {
  return kind == Optimizer::lbfgs || kind == Optimizer::lm;
}

}  // namespace mlp
