#pragma once

#include "formulas/kinds.hpp"

namespace mlp {

// An optimizer's constants for one step.
struct UpdateRule {
  Optimizer optimizer = Optimizer::sgd;
  double rate = 0;
  double gradient_scale = 1;  // below 1 when the gradient is clipped
  double l2 = 0;              // this and the next are for weights, not biases
  double shrink = 1;          // 1 - rate * weight decay, for AdamW
  double momentum = 0;
  bool nesterov = false;
  // The weights of the newest gradient in the running means: 1 - beta.
  double mean_gain = 0;
  double square_gain = 0;
  double epsilon = 0;  // Adam's bias corrections are folded into this and the rate

  [[nodiscard]] UpdateRule for_biases() const {
    UpdateRule rule = *this;
    rule.l2 = 0;
    rule.shrink = 1;
    return rule;
  }
};

}  // namespace mlp
