#include <numeric>

#include "blas/blas.hpp"
#include "train/full_batch.hpp"

namespace mlp::train {
namespace {

// The linear algebra is float64 in either precision: the Gauss-Newton matrix squares the condition.
class LevenbergMarquardt final : public FullBatchOptimizer {
 public:
  explicit LevenbergMarquardt(const FullObjective& objective) : objective_(objective) {
    blas::require();
    if (!state_.slots.empty() || !state_.arrays.empty()) state_.forget_optimizer();
    value_ = objective_.with_gradient(state_.latest, gradient_);
  }

  StopReason iterate() override {
    constexpr int kMostTrials = 12;
    objective_.gauss_newton(state_.latest, matrix_);
    graph_.read(gradient_, slopes_.data());
    graph_.read(state_.latest, point_.data());
    double trace = 0;
    for (Index i = 0; i < count_; ++i) trace += matrix_[i * count_ + i];
    double damping = state_.damping > 0 ? state_.damping : 1e-2 * trace;
    // Nielsen's rule: the damping follows how well the quadratic model foresaw the fall.
    double growth = 2;
    for (int trial = 0; trial < kMostTrials; ++trial, damping *= growth, growth *= 2) {
      const double gain = try_step(damping);
      if (!(gain > 0)) continue;
      value_ = objective_.with_gradient(trial_, gradient_);
      const double miss = 2 * gain - 1;
      state_.damping = std::max(1e-17 * trace, damping * std::max(1.0 / 3, 1 - miss * miss * miss));
      ++state_.steps;
      std::swap(state_.latest, trial_);
      return StopReason::none;
    }
    const double squared = std::inner_product(slopes_.begin(), slopes_.end(), slopes_.begin(), 0.0);
    return reason_for_stall(gradient_.precision(), squared, value_.loss);
  }

  [[nodiscard]] double loss() const override { return value_.loss; }

 private:
  // Puts the damped step's end in trial_, and returns the objective's fall over the foreseen one.
  double try_step(double damping) {
    const Trainer& trainer = objective_.trainer();
    factor_ = matrix_;
    for (Index i = 0; i < count_; ++i) factor_[i * count_ + i] += damping;
    if (trainer.unified(blas::cholesky(count_, factor_.data(), count_) ? 1 : 0) == 0) return 0;
    std::vector<double> step = slopes_;
    blas::cholesky_solve(count_, factor_.data(), count_, step.data());
    double foreseen = 0;
    for (Index i = 0; i < count_; ++i) {
      foreseen += step[i] * (slopes_[i] + damping * step[i]) / 2;
      step[i] = point_[i] - step[i];
    }
    graph_.write(step.data(), trial_);
    return (value_.objective - objective_.without_gradient(trial_).objective) /
           trainer.unified(foreseen);
  }

  const FullObjective objective_;
  TrainingState& state_ = objective_.trainer().training().state;
  const Graph& graph_ = objective_.trainer().network().graph;
  const Index count_ = graph_.parameter_count();
  FullObjective::Value value_{};
  Parameters gradient_ = state_.latest.zeros();
  Parameters trial_ = state_.latest.zeros();
  // In the public order.
  std::vector<double> slopes_ = std::vector<double>(count_);
  std::vector<double> point_ = slopes_;
  Buffer<double> matrix_ = Buffer<double>(count_ * count_);
  Buffer<double> factor_;
};

}  // namespace

std::unique_ptr<FullBatchOptimizer> make_levenberg_marquardt(const FullObjective& objective) {
  return std::make_unique<LevenbergMarquardt>(objective);
}

}  // namespace mlp::train
