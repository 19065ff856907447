#include "engine/optimizer.hpp"

#include <cmath>

namespace mlp::engine::inline MLP_REAL {
namespace {

// 1 - beta^step, without the call to pow once that has become 1.
double bias_correction(double beta, Index step) {
  const auto steps = static_cast<double>(step);
  return steps * (1 - beta) > 40 ? 1 : 1 - std::pow(beta, steps);
}

}  // namespace

kernels::Trainable attach_optimizer(const StepRequest& request) {
  const Settings& settings = request.settings;
  Real* const values = request.parameters.data<Real>();
  if (request.state == nullptr) return {values};
  TrainingState& state = *request.state;
  const char* means = settings.momentum > 0 ? "momentum" : nullptr;
  if (is_adam(settings.optimizer)) means = "mean_gradient";
  const char* squares = settings.optimizer == Optimizer::sgd ? nullptr : "mean_square";
  const bool is_soap = settings.optimizer == Optimizer::soap;
  if (is_soap) means = squares = nullptr;  // it keeps its moments in arrays of its own

  std::size_t needed = 0;
  bool complete = is_soap || state.arrays.empty();
  for (const char* name : {means, squares}) {
    if (name == nullptr) continue;
    ++needed;
    complete &= state.slots.contains(name);
  }
  if (!complete || state.slots.size() != needed) state.forget_optimizer();
  const auto slot = [&](const char* name) {
    return name == nullptr
               ? nullptr
               : state.slots
                     .try_emplace(name, request.parameters.precision(), request.parameters.size())
                     .first->second.data<Real>();
  };
  return {values, slot(means), slot(squares)};
}

Index optimizer_arrays(const Settings& settings) {
  if (settings.optimizer != Optimizer::sgd) return 3;
  return settings.momentum > 0 ? 2 : 1;
}

UpdateRule update_rule(const Settings& settings, double rate, Index step) {
  const bool adam = is_adam(settings.optimizer);
  const bool soap = settings.optimizer == Optimizer::soap;
  // SOAP's first bases come from very few gradients, so its rate rises over the first steps.
  constexpr double kSoapWarmup = 50;
  if (soap) rate *= std::min(1.0, static_cast<double>(step) / kSoapWarmup);
  // What is still "auto" here is PyTorch's default, or the usual value for SOAP.
  const double beta1 = settings.beta1.value_or(soap ? 0.95 : 0.9);
  const double beta2 = settings.beta2.value_or(adam && !soap ? 0.999 : 0.99);
  UpdateRule rule;
  rule.optimizer = settings.optimizer;
  rule.l2 = settings.l2;
  if (decays_weights(settings.optimizer))
    rule.shrink = 1 - rate * settings.weight_decay.value_or(soap ? 0 : 0.01);
  rule.momentum = settings.momentum;
  rule.nesterov = settings.nesterov;
  rule.mean_gain = 1 - beta1;
  rule.square_gain = 1 - beta2;
  rule.rate = rate;
  rule.epsilon = settings.epsilon.value_or(soap ? 1e-12 : 1e-8);
  if (adam) {
    const double root = std::sqrt(bias_correction(beta2, step));
    rule.rate *= root / bias_correction(beta1, step);
    rule.epsilon *= root;
  }
  // An epsilon flushed to zero would turn the padding into 0 / 0.
  rule.epsilon = std::max<double>(rule.epsilon, std::numeric_limits<Real>::min());
  return rule;
}

bool is_plain_descent(const Settings& settings) {
  return settings.optimizer == Optimizer::sgd && settings.momentum == 0 && settings.l2 == 0 &&
         settings.clip == 0;
}

}  // namespace mlp::engine::inline MLP_REAL
