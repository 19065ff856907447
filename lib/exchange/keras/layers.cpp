#include "exchange/keras/layers.hpp"

#include <cmath>
#include <numbers>
#include <set>

namespace mlp::exchange {
namespace {

using Names = std::map<std::string_view, std::string>;

Integers whole_numbers(const Tensor& setting) {
  Integers values;
  for (const double value : setting.numbers()) {
    values.push_back(std::abs(value) < 0x1p40 ? static_cast<Index>(value) : Index{1} << 40);
  }
  return values;
}

class LayerRunner {
 public:
  LayerRunner(const KerasLayer& layer, const KerasWeights& weights, Tracer& tracer)
      : layer_(layer), call_(layer.call), x_(call_.input(0)), weights_(weights), tracer_(tracer) {}

  Ref run() {
    static const std::set<std::string_view> kIdleInPrediction{
        "Dropout",  "AlphaDropout",           "GaussianDropout",  "GaussianNoise",
        "Identity", "ActivityRegularization", "SpatialDropout1D", "SpatialDropout2D"};
    // The layers that merge, and the classes of keras.ops.
    static const Names kOperators{
        {"Add", "Sum"},      {"Average", "Mean"},      {"Subtract", "Sub"},   {"Maximum", "Max"},
        {"Minimum", "Min"},  {"Divide", "Div"},        {"TrueDivide", "Div"}, {"Power", "Pow"},
        {"Negative", "Neg"}, {"Absolute", "Abs"},      {"Abs", "Abs"},        {"Sqrt", "Sqrt"},
        {"Log", "Log"},      {"Exp", "Exp"},           {"Sin", "Sin"},        {"Cos", "Cos"},
        {"Sinh", "Sinh"},    {"Arcsinh", "Asinh"},     {"Tanh", "Tanh"},      {"Relu", "Relu"},
        {"Silu", "Swish"},   {"Softplus", "Softplus"}, {"Sigmoid", "Sigmoid"}};
    const std::string& kind = layer_.kind;
    // keras.ops has classes of these names too, which do something else.
    if ((kind == "Average" || kind == "Reshape") && !call_.attributes.contains("trainable")) {
      fail(MLP_ERROR_FORMAT, "libmlp has the layer of this name, but not the function");
    }
    if (kIdleInPrediction.contains(kind) && call_.inputs.size() == 1) return x_;
    if (kOperators.contains(kind)) return tracer_.run(kOperators.at(kind), call_.inputs);
    if (kind == "Dense") return activate(dense());
    if (kind == "Activation") return activate(x_);
    if (kind == "ReLU") return relu();
    if (kind == "LeakyReLU") return leaky(call_.real("negative_slope", call_.real("alpha", 0.3)));
    if (kind == "ELU") return tracer_.run({"Elu", {x_}, call_.attributes});
    if (kind == "PReLU") return tracer_.run("PRelu", {x_, tracer_.constant(weights(1)[0])});
    if (kind == "Square") return with("Pow", x_, 2);
    if (kind == "Log10") return with("Div", tracer_.run("Log", {x_}), std::numbers::ln10);
    if (kind == "Log1p") return tracer_.run("Log", {with("Add", x_, 1)});
    if (kind == "Clip") {
      return with("Min", with("Max", x_, call_.attribute("x_min").number()),
                  call_.attribute("x_max").number());
    }
    if (kind == "Multiply") {
      Ref product = x_;
      for (const Ref factor : std::span(call_.inputs).subspan(1)) {
        product = tracer_.run("Mul", {product, factor});
      }
      return product;
    }
    if ((kind == "Softmax" && call_.inputs.size() == 1) || kind == "Concatenate") {
      if (axes().size() != 1) fail(MLP_ERROR_FORMAT, "it needs one axis");
      return tracer_.run(
          {kind == "Softmax" ? kind : "Concat", call_.inputs, {{"axis", list(axes())}}});
    }
    if (kind == "BatchNormalization" || kind == "LayerNormalization") return batch_or_layer_norm();
    if (kind == "Normalization") return normalisation();
    if (kind == "Rescaling") {
      return tracer_.map(x_, scalar(0), call_.attribute("scale"), call_.attribute("offset"));
    }
    if (kind == "Flatten" || kind == "Reshape") return reshape();
    fail(MLP_ERROR_FORMAT, "libmlp imports networks of dense layers, and has no {}",
         kind.find("Conv") != std::string::npos ? "convolution" : "such layer");
  }

 private:
  [[nodiscard]] std::vector<Tensor> weights(std::size_t count) const {
    return weights_.of(layer_.place, count);
  }
  Ref with(const std::string& op, Ref x, double value) {
    return tracer_.run(op, {x, tracer_.number(value)});
  }
  Ref leaky(double slope) { return tracer_.apply({"leaky_relu", {slope}}, {x_}); }

  Ref dense() {
    Refs operands{x_};
    for (Tensor& weight : weights(call_.real("use_bias", 1) != 0 ? 2 : 1)) {
      operands.push_back(tracer_.constant(std::move(weight)));
    }
    const Ref y = tracer_.run("Gemm", operands);
    if (static_cast<double>(y->shape.back()) == call_.real("units", 0)) return y;
    fail(MLP_ERROR_FORMAT, "its weights do not fit {} units", call_.real("units", 0));
  }

  Ref activate(Ref x) {
    static const Names kOperators{{"linear", "Identity"},
                                  {"relu", "Relu"},
                                  {"elu", "Elu"},
                                  {"selu", "Selu"},
                                  {"celu", "Celu"},
                                  {"sigmoid", "Sigmoid"},
                                  {"tanh", "Tanh"},
                                  {"gelu", "Gelu"},
                                  {"silu", "Swish"},
                                  {"swish", "Swish"},
                                  {"softplus", "Softplus"},
                                  {"softsign", "Softsign"},
                                  {"mish", "Mish"},
                                  {"exponential", "Exp"},
                                  {"hard_silu", "HardSwish"},
                                  {"softmax", "Softmax"},
                                  {"softmax_v2", "Softmax"},
                                  {"log_softmax", "LogSoftmax"},
                                  {"hard_swish", "HardSwish"},
                                  {"log_softmax_v2", "LogSoftmax"}};
    const Texts names = call_.attribute("activation").texts();
    const std::string name = names.empty() ? "linear" : names[0];
    if (name == "exponential" && layer_.predicts_counts) return tracer_.apply({"exp"}, {x});
    if (kOperators.contains(name)) return tracer_.run(kOperators.at(name), {x});
    if (name == "leaky_relu") return tracer_.apply({name, {0.2}}, {x});
    if (name == "relu6") return tracer_.apply({"clip", {0, 6}}, {x});
    if (name == "hard_tanh") return tracer_.apply({"clip", {-1, 1}}, {x});
    fail(MLP_ERROR_FORMAT, "libmlp has no activation '{}'", name);
  }

  Ref relu() {
    if (call_.real("threshold", 0) != 0)
      fail(MLP_ERROR_FORMAT, "libmlp has no ReLU with a threshold");
    const double slope = call_.real("negative_slope", 0);
    return with("Min", slope == 0 ? tracer_.run("Relu", {x_}) : leaky(slope),
                call_.real("max_value", INFINITY));
  }

  [[nodiscard]] Integers axes() const {
    Integers result = whole_numbers(call_.attribute("axis"));
    for (Index& axis : result) axis = row_axis(x_, axis);
    return result;
  }

  // `values`, which run along the layer's axes or are just one, in a shape that fits the operand.
  [[nodiscard]] Tensor along_axes(const Tensor& values) const {
    Shape shape(x_->shape.size(), 1);
    for (const Index axis : axes()) shape[axis] = size_of(values.shape) == 1 ? 1 : x_->shape[axis];
    if (size_of(shape) != size_of(values.shape)) {
      fail(MLP_ERROR_FORMAT, "it has {} values for {} units", size_of(values.shape),
           size_of(shape));
    }
    return {shape, values.numbers()};
  }

  Ref batch_or_layer_norm() {
    const bool over_batch = layer_.kind == "BatchNormalization";
    const bool scales = call_.real("scale", 1) != 0;
    const bool centres = call_.real("center", 1) != 0;
    if (call_.real("rms_scaling", 0) != 0) fail(MLP_ERROR_FORMAT, "libmlp has no rms_scaling");
    const std::vector<Tensor> all = weights(2 * over_batch + scales + centres);
    const Tensor gamma = scales ? along_axes(all[0]) : scalar(1);
    const Tensor beta = centres ? along_axes(all[scales]) : scalar(0);
    const double epsilon = call_.real("epsilon", 1e-3);
    if (over_batch) {
      return tracer_.batch_norm(
          x_, {gamma, beta, along_axes(all.end()[-2]), along_axes(all.back())}, epsilon);
    }
    const Integers over = axes();
    if (over.empty() || over != range(over[0], std::ssize(x_->shape))) {
      fail(MLP_ERROR_FORMAT, "it does not normalise whole rows");
    }
    return tracer_.run({"LayerNormalization",
                        {x_, tracer_.constant(gamma), tracer_.constant(beta)},
                        {{"axis", integer(over[0])}, {"epsilon", scalar(epsilon)}}});
  }

  Ref normalisation() {
    // A layer that was adapted holds its mean and variance as weights, followed by a count.
    const std::vector<Tensor> given =
        call_.attributes.contains("mean")
            ? std::vector{call_.attribute("mean"), call_.attribute("variance")}
            : weights(3);
    constexpr double kKerasEpsilon = 1e-7;
    const Tensor mean = along_axes(given[0]);
    const Ref spread =
        with("Max", tracer_.run("Sqrt", {tracer_.constant(along_axes(given[1]))}), kKerasEpsilon);
    if (call_.real("invert", 0) != 0) return tracer_.map(x_, scalar(0), *spread, mean);
    return tracer_.map(x_, mean, *tracer_.run("Reciprocal", {spread}), scalar(0));
  }

  Ref reshape() {
    if (call_.attribute("data_format").texts() == Texts{"channels_first"} && x_->shape.size() > 2 &&
        x_->shape[1] > 1) {
      fail(MLP_ERROR_FORMAT, "libmlp cannot move the channels to the end");
    }
    Shape target = whole_numbers(call_.attribute("target_shape"));
    if (target.empty()) target = {-1};
    target.insert(target.begin(), 0);
    return tracer_.run({"Reshape", {x_}, {{"shape", list(target)}}});
  }

  const KerasLayer& layer_;
  const Call& call_;
  Ref x_;
  const KerasWeights& weights_;
  Tracer& tracer_;
};

}  // namespace

Ref run_layer(const KerasLayer& layer, const KerasWeights& weights, Tracer& tracer) {
  return LayerRunner(layer, weights, tracer).run();
}

}  // namespace mlp::exchange
