// Limited-memory BFGS with a weak Wolfe line search, which also copes with ReLU's kinks.
#pragma once

#include <functional>

#include "model/state.hpp"

namespace mlp::train {

class Lbfgs {
 public:
  struct Value {
    double objective;  // what is minimised: the loss plus any penalty
    double loss;
  };
  // Evaluates the objective at a point and writes its gradient.
  using Function = std::function<Value(Parameters& point, Parameters& gradient)>;

  // Moves `state.latest`, and keeps its memory in `state`'s slots.
  Lbfgs(Function function, TrainingState& state, Index memory);

  // One iteration. Returns false, and stays put, if no step lowers the objective.
  bool iterate();
  [[nodiscard]] double loss() const { return value_.loss; }

 private:
  // The step taken, and the gradient's change over it, `age` iterations before the latest.
  Parameters& remembered(const char* name, Index age);
  void find_direction();
  bool search_line();

  Function function_;
  TrainingState& state_;
  Index memory_;
  Value value_{};
  Parameters gradient_, direction_, trial_, trial_gradient_;
};

}  // namespace mlp::train
