// The weights of a Keras model, in either of its two layouts.
#pragma once

#include <map>

#include "exchange/shape.hpp"

namespace mlp::exchange {

struct Weight {
  Shape shape;
  client::Array array;

  template <class List>
  [[nodiscard]] List as() const {
    const auto convert = [&](const auto* first) {
      return List(first, first + mlp_array_size(array.get()));
    };
    const void* data = mlp_array_data(array.get());
    return mlp_array_type(array.get()) == MLP_FLOAT32 ? convert(static_cast<const float*>(data))
                                                      : convert(static_cast<const double*>(data));
  }
  [[nodiscard]] std::vector<double> numbers() const { return as<std::vector<double>>(); }
};

// A layer's place among the nested models that hold it, outermost first.
struct LayerPlace {
  std::vector<std::string> names;   // as the user named them
  std::vector<std::string> groups;  // by class and count: "dense", "dense_1"
};

class KerasWeights {
 public:
  enum class Layout {
    by_name,  // .h5: /model_weights/NAME, whose attribute weight_names lists the arrays
    by_class  // .keras: /layers/dense_1/vars/0
  };

  KerasWeights(const mlp_archive* archive, Layout layout);

  // In Keras's order. Throws unless there are `count`, all of them real numbers.
  [[nodiscard]] std::vector<Weight> of(const LayerPlace& layer, std::size_t count) const;

 private:
  [[nodiscard]] std::vector<std::string> paths_by_name(const LayerPlace& layer) const;
  [[nodiscard]] std::vector<std::string> paths_by_class(const LayerPlace& layer) const;

  const mlp_archive* archive_;
  Layout layout_;
  std::map<std::string, std::string> paths_;  // as today's Keras writes them, and as in the file
};

// The texts in an attribute; none if it is absent.
std::vector<std::string> read_texts(const mlp_archive* archive, const std::string& object,
                                    const char* attribute);

}  // namespace mlp::exchange
