// Each Keras layer in terms of ONNX's operators.
#pragma once

#include "exchange/keras/weights.hpp"
#include "exchange/onnx/tracer.hpp"

namespace mlp::exchange {

struct KerasLayer {
  std::string kind;  // the class, such as "Dense"
  LayerPlace place;
  // The operands, and as attributes the settings that are numbers, switches, texts or lists of
  // numbers. Those that are null are absent.
  Call call;
  bool predicts_counts = false;  // the Poisson loss needs exp as an activation, not as a transform
};

Ref run_layer(const KerasLayer& layer, const KerasWeights& weights, Tracer& tracer);

}  // namespace mlp::exchange
