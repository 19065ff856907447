#include "engine/optimizer.hpp"

#include <cmath>

namespace mlp::engine {
namespace {

bool is_adam(const Settings& settings) {
  return settings.optimizer == Optimizer::adam || settings.optimizer == Optimizer::adamw;
}

// 1 - beta^step, without the call to pow once that has become 1.
double bias_correction(double beta, Index step) {
  const auto steps = static_cast<double>(step);
  return steps * (1 - beta) > 40 ? 1 : 1 - std::pow(beta, steps);
}

}  // namespace

kernels::Learnable attach_optimizer(const Settings& settings, Parameters& parameters,
                                    TrainingState& state) {
  const char* means = settings.momentum > 0 ? "momentum" : nullptr;
  if (is_adam(settings)) means = "mean_gradient";
  const char* const squares = settings.optimizer == Optimizer::sgd ? nullptr : "mean_square";

  std::size_t needed = 0;
  bool complete = true;
  for (const char* name : {means, squares}) {
    if (name == nullptr) continue;
    ++needed;
    complete &= state.slots.contains(name);
  }
  if (!complete || state.slots.size() != needed) {
    state.slots.clear();
    state.steps = 0;
  }
  const auto slot = [&](const char* name) {
    return name == nullptr ? nullptr
                           : state.slots.try_emplace(name, parameters.size()).first->second.data();
  };
  return {parameters.data(), slot(means), slot(squares)};
}

UpdateRule update_rule(const Settings& settings, double rate, Index step) {
  // What is still "auto" here is PyTorch's default.
  const double beta2 = settings.beta2.value_or(is_adam(settings) ? 0.999 : 0.99);
  UpdateRule rule;
  rule.optimizer = settings.optimizer;
  rule.l2 = static_cast<float>(settings.l2);
  if (settings.optimizer == Optimizer::adamw)
    rule.shrink = static_cast<float>(1 - rate * settings.weight_decay.value_or(0.01));
  rule.momentum = static_cast<float>(settings.momentum);
  rule.nesterov = settings.nesterov;
  rule.mean_gain = static_cast<float>(1 - settings.beta1);
  rule.square_gain = static_cast<float>(1 - beta2);
  double epsilon = settings.epsilon;
  if (is_adam(settings)) {
    const double root = std::sqrt(bias_correction(beta2, step));
    rate *= root / bias_correction(settings.beta1, step);
    epsilon *= root;
  }
  rule.rate = static_cast<float>(rate);
  // An epsilon flushed to zero would turn the padding into 0 / 0.
  rule.epsilon = std::max(static_cast<float>(epsilon), std::numeric_limits<float>::min());
  return rule;
}

bool is_plain_descent(const Settings& settings) {
  return settings.optimizer == Optimizer::sgd && settings.momentum == 0 && settings.l2 == 0 &&
         settings.clip == 0;
}

}  // namespace mlp::engine
