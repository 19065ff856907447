// Optimizers whose every iteration takes all rows.
#pragma once

#include <memory>

#include "train/trainer.hpp"
#include "train/windows.hpp"

namespace mlp::train {

// The training loss plus the L2 penalty, over the whole group.
class FullObjective {
 public:
  // Thrown on every process when one is asked to stop during a pass for derivatives. An optimizer
  // must leave the trainer's state such that a new one would make the same iteration.
  struct Interrupted : std::exception {};

  FullObjective(Trainer& trainer, const Subset& rows, Windows& windows)
      : trainer_(trainer), rows_(rows), windows_(windows) {}

  struct Value {
    double objective;
    double loss;  // without the penalty
  };
  // Both first give every process the same `point`. The loss is infinite if it is not finite.
  Value with_gradient(Parameters& point, Parameters& gradient) const;
  Value without_gradient(Parameters& point) const;
  // The lower triangle of the Gauss-Newton matrix, with the parameters in their public order.
  void gauss_newton(const Parameters& point, std::span<double> matrix) const;

  [[nodiscard]] Trainer& trainer() const { return trainer_; }

 private:
  // Visits all rows, in parts that are short enough to stop promptly. `cost` is a row's products.
  void for_each_part(Index cost, const Subset::Visit& visit) const;
  [[nodiscard]] Objective objective() const {
    return objective_of(trainer_.settings(), trainer_.network(), true);
  }

  Trainer& trainer_;
  const Subset& rows_;
  Windows& windows_;
};

// Moves the latest weights of the trainer's state, and keeps its own memory there too.
class FullBatchOptimizer {
 public:
  virtual ~FullBatchOptimizer() = default;

  // One iteration. Returns StopReason::none, or else why it has stayed put.
  virtual StopReason iterate() = 0;
  [[nodiscard]] virtual double loss() const = 0;
};

// Limited-memory BFGS with a weak Wolfe line search, which also copes with ReLU's kinks.
std::unique_ptr<FullBatchOptimizer> make_lbfgs(const FullObjective& objective);
// Levenberg-Marquardt, for squared errors.
std::unique_ptr<FullBatchOptimizer> make_levenberg_marquardt(const FullObjective& objective);

// Whether a gradient of this squared norm is as small as rounding lets it be at a minimum.
bool is_at_minimum(Precision precision, double squared_gradient, double loss);
// Why no step lowers the objective: a minimum, or float32 running out of digits short of one.
StopReason reason_for_stall(Precision precision, double squared_gradient, double loss);

}  // namespace mlp::train
