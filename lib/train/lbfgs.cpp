#include <cmath>

#include "train/full_batch.hpp"

namespace mlp::train {
namespace {

constexpr const char* kStep = "lbfgs_step_";
constexpr const char* kChange = "lbfgs_gradient_change_";

class Lbfgs final : public FullBatchOptimizer {
 public:
  explicit Lbfgs(const FullObjective& objective) : objective_(objective) {
    const Index pairs = std::min(state_.steps, memory_);
    bool complete = std::ssize(state_.slots) == 2 * pairs && state_.arrays.empty();
    for (Index pair = 0; pair < pairs; ++pair)
      complete &= state_.slots.contains(concat(kStep, pair)) &&
                  state_.slots.contains(concat(kChange, pair));
    if (!complete) state_.forget_optimizer();
    value_ = objective_.with_gradient(state_.latest, gradient_);
  }

  StopReason iterate() override {
    const double squared_gradient = dot(gradient_, gradient_);
    // A gradient that is small only because the loss is can still lead on.
    if (is_at_minimum(precision_, squared_gradient / std::min(1.0, value_.objective),
                      value_.objective) &&
        value_.objective > 0)
      return StopReason::no_improvement;
    find_direction();
    if (!search_line()) {
      if (state_.steps == 0)
        return reason_for_stall(precision_, squared_gradient, value_.objective);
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
    return StopReason::none;
  }

  [[nodiscard]] double loss() const override { return value_.loss; }

 private:
  // Every process of a group must take the same branches.
  [[nodiscard]] double dot(const Parameters& first, const Parameters& second) const {
    return trainer_.unified(trainer_.engine().dot(first, second, first.size()));
  }

  // to = first + factor * second
  void add_scaled(const Parameters& first, double factor, const Parameters& second,
                  Parameters& to) const {
    trainer_.engine().add_scaled(first, factor, second, to, to.size());
  }

  // The step taken, or the gradient's change over it, `age` iterations before the latest.
  Parameters& remembered(const char* name, Index age) {
    return state_.slots
        .try_emplace(concat(name, (state_.steps - 1 - age) % memory_), precision_, gradient_.size())
        .first->second;
  }

  // The two-loop recursion: the inverse Hessian's estimate times the gradient.
  void find_direction() {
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
  bool search_line() {
    constexpr double kEnoughDecrease = 1e-4;
    constexpr double kEnoughFlattening = 0.9;
    constexpr int kMostTrials = 20;
    const double descent = dot(gradient_, direction_);
    if (!(descent > 0)) return false;
    // In float32 a fall is lost in the objective's rounding long before the gradient is lost in its
    // own. Within that noise the slope decides, as in Hager and Zhang's approximate Wolfe
    // conditions.
    const double size = std::abs(value_.objective);
    const double noise =
        precision_ == Precision::float32 ? 1e-6 * size + 1e-7 * std::sqrt(size) : 0;
    double too_short = 0;
    double too_long = std::numeric_limits<double>::infinity();
    double length = 1;
    for (int trial = 1; trial <= kMostTrials; ++trial) {
      add_scaled(state_.latest, -length, direction_, trial_);
      const FullObjective::Value value = objective_.with_gradient(trial_, trial_gradient_);
      const double slope = dot(trial_gradient_, direction_);
      const bool falls = value.objective < value_.objective - kEnoughDecrease * length * descent;
      const bool seems_to_fall =
          value.objective < value_.objective + noise && slope > -kEnoughFlattening * descent;
      if (!falls && !seems_to_fall) {
        too_long = length;
      } else if (slope > kEnoughFlattening * descent && (trial < kMostTrials / 2 || !falls)) {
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

  const FullObjective objective_;
  const Trainer& trainer_ = objective_.trainer();
  TrainingState& state_ = trainer_.training().state;
  const Index memory_ = trainer_.settings().lbfgs_memory;
  const Precision precision_ = state_.latest.precision();
  FullObjective::Value value_{};
  Parameters gradient_ = state_.latest.zeros();
  Parameters direction_ = gradient_;
  Parameters trial_ = gradient_;
  Parameters trial_gradient_ = gradient_;
};

}  // namespace

std::unique_ptr<FullBatchOptimizer> make_lbfgs(const FullObjective& objective) {
  return std::make_unique<Lbfgs>(objective);
}

}  // namespace mlp::train
