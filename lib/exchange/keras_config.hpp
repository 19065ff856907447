// A Keras model's JSON as a plain list of layers, the same for Keras 2 and 3.
#pragma once

#include "exchange/keras_weights.hpp"

namespace mlp::exchange {

struct KerasLayer {
  std::string kind;  // the class, such as "Dense"
  LayerPlace place;
  // The settings that are numbers or switches, or lists of them; those that are null are absent.
  std::map<std::string, std::vector<double>, std::less<>> numbers;
  std::map<std::string, std::string, std::less<>> texts;

  // A list's elements, or else nothing.
  [[nodiscard]] std::vector<double> list(std::string_view key) const;
  [[nodiscard]] double number(std::string_view key, double otherwise) const;
  [[nodiscard]] std::string text(std::string_view key) const;
};

struct KerasModel {
  Shape input;                     // of one row; empty if the file does not say
  std::vector<KerasLayer> layers;  // in order, with nested models opened out
  std::string loss;                // its name in lower case without underscores, if compiled
  bool from_logits = false;
};

// `training` is the separate JSON that an .h5 file has for the loss, or empty. Throws unless the
// layers form one chain.
KerasModel parse_keras(const std::string& config, const std::string& training);

}  // namespace mlp::exchange
