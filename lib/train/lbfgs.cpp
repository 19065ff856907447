#include "train/lbfgs.hpp"

#include <cmath>

#include "kernels/sweeps.hpp"

namespace mlp::train {
namespace {

constexpr const char* kStep = "lbfgs_step_";
constexpr const char* kChange = "lbfgs_gradient_change_";

double dot(const Parameters& first, const Parameters& second) {
  return kernels::dot(first.data(), second.data(), std::ssize(first));
}

// to = first + factor * second
void add_scaled(const Parameters& first, double factor, const Parameters& second, Parameters& to) {
  kernels::add_scaled({1, std::ssize(to)}, {first.data(), 0}, static_cast<float>(factor),
                      {second.data(), 0}, {to.data(), 0});
}

}  // namespace

Lbfgs::Lbfgs(Function function, TrainingState& state, Index memory)
    : function_(std::move(function)), state_(state), memory_(memory) {
  for (Parameters* buffer : {&gradient_, &direction_, &trial_, &trial_gradient_})
    buffer->resize(state.latest.size());
  const Index pairs = std::min(state.steps, memory);
  bool complete = std::ssize(state.slots) == 2 * pairs;
  for (Index pair = 0; pair < pairs; ++pair) {
    complete &=
        state.slots.contains(concat(kStep, pair)) && state.slots.contains(concat(kChange, pair));
  }
  if (!complete) {
    state.slots.clear();
    state.steps = 0;
  }
  value_ = function_(state.latest, gradient_);
}

Parameters& Lbfgs::remembered(const char* name, Index age) {
  return state_.slots
      .try_emplace(concat(name, (state_.steps - 1 - age) % memory_), gradient_.size())
      .first->second;
}

// The two-loop recursion: the inverse Hessian's estimate times the gradient.
void Lbfgs::find_direction() {
  const Index pairs = std::min(state_.steps, memory_);
  std::vector<double> curvature(pairs);
  std::vector<double> share(pairs);
  direction_ = gradient_;
  for (Index age = 0; age < pairs; ++age) {
    curvature[age] = dot(remembered(kStep, age), remembered(kChange, age));
    share[age] = dot(remembered(kStep, age), direction_) / curvature[age];
    add_scaled(direction_, -share[age], remembered(kChange, age), direction_);
  }
  const double scale = pairs > 0
                           ? curvature[0] / dot(remembered(kChange, 0), remembered(kChange, 0))
                           : 1 / std::max(1.0, std::sqrt(dot(gradient_, gradient_)));
  for (float& value : direction_) value *= static_cast<float>(scale);
  for (Index age = pairs - 1; age >= 0; --age) {
    const double correction = dot(remembered(kChange, age), direction_) / curvature[age];
    add_scaled(direction_, share[age] - correction, remembered(kStep, age), direction_);
  }
}

// Doubles or bisects the step until it is neither too long nor too short, and moves there.
bool Lbfgs::search_line() {
  constexpr double kEnoughDecrease = 1e-4;
  constexpr double kEnoughFlattening = 0.9;
  constexpr int kMostTrials = 20;
  const double descent = dot(gradient_, direction_);
  if (!(descent > 0)) return false;
  double too_short = 0;
  double too_long = std::numeric_limits<double>::infinity();
  double length = 1;
  for (int trial = 1; trial <= kMostTrials; ++trial) {
    add_scaled(state_.latest, -length, direction_, trial_);
    const Value value = function_(trial_, trial_gradient_);
    if (!(value.objective < value_.objective - kEnoughDecrease * length * descent)) {
      too_long = length;
    } else if (trial < kMostTrials / 2 &&
               dot(trial_gradient_, direction_) > kEnoughFlattening * descent) {
      too_short = length;
    } else {
      value_ = value;
      trial_.swap(state_.latest);
      trial_gradient_.swap(gradient_);
      return true;
    }
    length = std::isinf(too_long) ? 2 * length : (too_short + too_long) / 2;
  }
  return false;
}

bool Lbfgs::iterate() {
  find_direction();
  if (!search_line()) {
    if (state_.steps == 0) return false;
    state_.slots.clear();  // the memory misleads: try the plain gradient
    state_.steps = 0;
    return iterate();
  }
  // The trial buffers now hold the previous point and gradient.
  add_scaled(state_.latest, -1, trial_, trial_);
  add_scaled(gradient_, -1, trial_gradient_, trial_gradient_);
  const double change = dot(trial_gradient_, trial_gradient_);
  if (change > 0 && dot(trial_, trial_gradient_) > 1e-10 * change) {
    ++state_.steps;
    remembered(kStep, 0).swap(trial_);
    remembered(kChange, 0).swap(trial_gradient_);
  }
  return true;
}

}  // namespace mlp::train
