#include "train/lbfgs.hpp"

#include <cmath>

namespace mlp::train {
namespace {

constexpr const char* kStep = "lbfgs_step_";
constexpr const char* kChange = "lbfgs_gradient_change_";

}  // namespace

// Every process of a group must take the same branches.
double Lbfgs::dot(const Parameters& first, const Parameters& second) const {
  return trainer_.unified(trainer_.engine().dot(first, second, first.size()));
}

void Lbfgs::add_scaled(const Parameters& first, double factor, const Parameters& second,
                       Parameters& to) const {
  trainer_.engine().add_scaled(first, factor, second, to, to.size());
}

Lbfgs::Lbfgs(Function function, const Trainer& trainer)
    : function_(std::move(function)), trainer_(trainer) {
  for (Parameters* buffer : {&gradient_, &direction_, &trial_, &trial_gradient_})
    *buffer = state_.latest.zeros();
  const Index pairs = std::min(state_.steps, memory_);
  bool complete = std::ssize(state_.slots) == 2 * pairs;
  for (Index pair = 0; pair < pairs; ++pair) {
    complete &=
        state_.slots.contains(concat(kStep, pair)) && state_.slots.contains(concat(kChange, pair));
  }
  if (!complete || !state_.arrays.empty()) state_.forget_optimizer();
  value_ = function_(state_.latest, gradient_);
}

Parameters& Lbfgs::remembered(const char* name, Index age) {
  return state_.slots
      .try_emplace(concat(name, (state_.steps - 1 - age) % memory_), gradient_.precision(),
                   gradient_.size())
      .first->second;
}

// The two-loop recursion: the inverse Hessian's estimate times the gradient.
void Lbfgs::find_direction() {
  const Index pairs = std::min(state_.steps, memory_);
  std::vector<double> curvature(pairs);
  std::vector<double> part(pairs);
  direction_ = gradient_;
  for (Index age = 0; age < pairs; ++age) {
    curvature[age] = dot(remembered(kStep, age), remembered(kChange, age));
    part[age] = dot(remembered(kStep, age), direction_) / curvature[age];
    add_scaled(direction_, -part[age], remembered(kChange, age), direction_);
  }
  const double scale = pairs > 0
                           ? curvature[0] / dot(remembered(kChange, 0), remembered(kChange, 0))
                           : 1 / std::max(1.0, std::sqrt(dot(gradient_, gradient_)));
  direction_.visit([&]<class T>(std::span<T> values) {
    for (T& value : values) value *= static_cast<T>(scale);
  });
  for (Index age = pairs - 1; age >= 0; --age) {
    const double correction = dot(remembered(kChange, age), direction_) / curvature[age];
    add_scaled(direction_, part[age] - correction, remembered(kStep, age), direction_);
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
    trainer_.unify(trial_);
    const Value value = function_(trial_, trial_gradient_);
    if (!(value.objective < value_.objective - kEnoughDecrease * length * descent)) {
      too_long = length;
    } else if (trial < kMostTrials / 2 &&
               dot(trial_gradient_, direction_) > kEnoughFlattening * descent) {
      too_short = length;
    } else {
      value_ = value;
      std::swap(trial_, state_.latest);
      std::swap(trial_gradient_, gradient_);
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
    state_.forget_optimizer();  // the memory misleads: try the plain gradient
    return iterate();
  }
  // The trial buffers now hold the previous point and gradient.
  add_scaled(state_.latest, -1, trial_, trial_);
  add_scaled(gradient_, -1, trial_gradient_, trial_gradient_);
  const double change = dot(trial_gradient_, trial_gradient_);
  if (change > 0 && dot(trial_, trial_gradient_) > 1e-10 * change) {
    ++state_.steps;
    std::swap(remembered(kStep, 0), trial_);
    std::swap(remembered(kChange, 0), trial_gradient_);
  }
  return true;
}

}  // namespace mlp::train
