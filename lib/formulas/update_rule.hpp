#pragma once

#include "formulas/kinds.hpp"

namespace mlp {

// An optimizer's constants for one step.
struct UpdateRule {
  Optimizer optimizer = Optimizer::sgd;
  float rate = 0;
  float gradient_scale = 1;  // below 1 when the gradient is clipped
  float l2 = 0;              // this and the next are for weights, not biases
  float shrink = 1;          // 1 - rate * weight decay, for AdamW
  float momentum = 0;
  bool nesterov = false;
  // The shares of the newest gradient in the running means: 1 - beta, rounded once.
  float mean_gain = 0;
  float square_gain = 0;
  float epsilon = 0;  // Adam's bias corrections are folded into this and the rate

  [[nodiscard]] UpdateRule for_biases() const {
    UpdateRule rule = *this;
    rule.l2 = 0;
    rule.shrink = 1;
    return rule;
  }
};

}  // namespace mlp
