// A network as a reader meets it, step by step.
//
// A reader passes lists of units about. It selects, joins, shifts and scales them by itself, which
// needs no step. Only at the end does each shift and scale go where it costs nothing: into the
// model's scaling, or into the weights next to it. Steps that the outputs do not need are dropped.
#pragma once

#include "exchange/network.hpp"

namespace mlp::exchange {

struct Step {
  // "input", "one_hot", "dense", "add", "multiply", "mean", "layer_norm" or an activation. At the
  // inputs also "log", "asinh" and "power" (Box-Cox); at the outputs "inverse_log", "sinh" and
  // "inverse_power"; and "pow" at either end, or anywhere with a whole exponent.
  Function function;
  std::vector<Units> operands;
  Index width = 0;
  std::string place;    // in the file, for messages
  std::string refusal;  // the error if the outputs turn out to need this step

  // A dense step is factor * matrix * x + bias.
  const Tensor* matrix = nullptr;
  bool by_outputs = false;  // the matrix is (outputs, inputs), and not the other way round
  double factor = 1;
  Doubles bias;
  Index unbiased = 0;  // the earlier step, if any, that this one repeats with a bias
};

struct Draft {
  std::vector<Step> steps{{.function = {"input"}}};  // a unit's node is one of these
  Network network;  // a column for each unit of step 0, and whatever else the file says

  // Returns the step's results.
  Units add(Step step);
  // The step whose results are exactly `units`, if there is one and it has this name.
  [[nodiscard]] const Step* step_of(const Units& units, std::string_view name) const;
  Network finish(Units outputs) &&;
};

}  // namespace mlp::exchange
