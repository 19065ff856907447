// The weights of a Keras model, in either of its two layouts.
#pragma once

#include <map>

#include "exchange/tensor.hpp"

namespace mlp::exchange {

// A layer's place among the nested models that hold it, outermost first.
struct LayerPlace {
  Texts names;   // as the user named them
  Texts groups;  // by class and count: "dense", "dense_1"
};

class KerasWeights {
 public:
  enum class Layout {
    by_name,  // .h5: /model_weights/NAME, whose attribute weight_names lists the arrays
    by_class  // .keras: /layers/dense_1/vars/0
  };

  KerasWeights(const mlp_archive* archive, Layout layout);

  // In Keras's order. Throws unless there are `count`, all of them real numbers.
  [[nodiscard]] std::vector<Tensor> of(const LayerPlace& layer, std::size_t count) const;

 private:
  [[nodiscard]] Texts paths_by_name(const LayerPlace& layer) const;
  [[nodiscard]] Texts paths_by_class(const LayerPlace& layer) const;

  const mlp_archive* archive_;
  Layout layout_;
  std::map<std::string, std::string> paths_;  // as today's Keras writes them, and as in the file
};

// The texts in an attribute; none if it is absent.
Texts read_texts(const mlp_archive* archive, const std::string& object, const char* attribute);

}  // namespace mlp::exchange
