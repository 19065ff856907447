// Limited-memory BFGS with a weak Wolfe line search, which also copes with ReLU's kinks.
#pragma once

#include <functional>

#include "train/trainer.hpp"

namespace mlp::train {

class Lbfgs {
 public:
  struct Value {
    double objective;  // what is minimised: the loss plus any penalty
    double loss;
  };
  // Evaluates the objective at a point and writes its gradient.
  using Function = std::function<Value(Parameters& point, Parameters& gradient)>;

  // Moves the latest weights of the trainer's state, and keeps its memory in the slots there.
  Lbfgs(Function function, const Trainer& trainer);

  // One iteration. Returns false, and stays put, if no step lowers the objective.
  bool iterate();
  [[nodiscard]] double loss() const { return value_.loss; }

 private:
  // The step taken, and the gradient's change over it, `age` iterations before the latest.
  Parameters& remembered(const char* name, Index age);
  [[nodiscard]] double dot(const Parameters& first, const Parameters& second) const;
  // to = first + factor * second
  void add_scaled(const Parameters& first, double factor, const Parameters& second,
                  Parameters& to) const;
  void find_direction();
  bool search_line();

  Function function_;
  const Trainer& trainer_;
  TrainingState& state_ = trainer_.training().state;
  const Index memory_ = trainer_.settings().lbfgs_memory;
  Value value_{};
  Parameters gradient_, direction_, trial_, trial_gradient_;
};

}  // namespace mlp::train
