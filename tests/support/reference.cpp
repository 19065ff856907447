#include "support/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <stdexcept>

namespace support {
namespace {

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }
double normal_cdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

struct Point {
  double value;
  double slope;
};

Point activation_at(const std::string& name, double x) {
  const double root = std::sqrt(2 / std::numbers::pi);
  if (name == "relu") return x > 0 ? Point{x, 1} : Point{0, 0};
  if (name == "tanh") return {std::tanh(x), 1 / std::pow(std::cosh(x), 2)};
  if (name == "identity" || name == "softmax") return {x, 1};
  if (name == "leaky_relu") return x > 0 ? Point{x, 1} : Point{0.01 * x, 0.01};
  if (name == "elu") return x > 0 ? Point{x, 1} : Point{std::expm1(x), std::exp(x)};
  if (name == "sigmoid") return {sigmoid(x), sigmoid(x) * sigmoid(-x)};
  if (name == "silu") return {x * sigmoid(x), sigmoid(x) * (1 + x * sigmoid(-x))};
  if (name == "softplus") return {softplus(x), sigmoid(x)};
  if (name == "exp") return {std::exp(x), std::exp(x)};
  if (name == "square") return {x * x, 2 * x};
  if (name == "sine") return {std::sin(x), std::cos(x)};
  if (name == "softsign") return {x / (1 + std::abs(x)), 1 / std::pow(1 + std::abs(x), 2)};
  if (name == "clip:-1:2") return {std::clamp(x, -1.0, 2.0), x >= -1 && x <= 2 ? 1.0 : 0.0};
  if (name == "mish") {
    const double gate = std::tanh(softplus(x));
    return {x * gate, gate + x * sigmoid(x) / std::pow(std::cosh(softplus(x)), 2)};
  }
  if (name == "gelu")
    return {x * normal_cdf(x), normal_cdf(x) + x * root / 2 * std::exp(-x * x / 2)};
  if (name != "gelu_tanh") throw std::invalid_argument(name);
  const double inner = 2 * root * (x + 0.044715 * x * x * x);
  return {x * sigmoid(inner),
          sigmoid(inner) * (1 + x * sigmoid(-inner) * 2 * root * (1 + 3 * 0.044715 * x * x))};
}

Numbers activated(const std::string& name, Numbers values) {
  if (name != "softmax") {
    for (double& value : values) value = activation_at(name, value).value;
    return values;
  }
  const double peak = *std::max_element(values.begin(), values.end());
  double total = 0;
  for (const double value : values) total += std::exp(value - peak);
  for (double& value : values) value = std::exp(value - peak) / total;
  return values;
}

// One output's term of a row's loss, and its derivative by the output layer's sum z.
Point loss_at(const std::string& name, double z, Point output, double target, double outputs) {
  const double error = output.value - target;
  if (name == "cross_entropy") return {target == 0 ? 0 : -target * std::log(output.value), error};
  if (name == "half_sse") return {error * error / 2, error * output.slope};
  Point term{};
  if (name == "binary_cross_entropy") term = {softplus(z) - z * target, error};
  if (name == "poisson") term = {output.value - z * target, error};
  if (name == "mse") term = {error * error, 2 * error * output.slope};
  if (name == "mae") term = {std::abs(error), std::copysign(output.slope, error)};
  if (name == "huber") {
    term = {std::abs(error) < 1 ? error * error / 2 : std::abs(error) - 0.5,
            std::clamp(error, -1.0, 1.0) * output.slope};
  }
  return {term.value / outputs, term.slope / outputs};
}

}  // namespace

double reference_activation(const std::string& name, double x) {
  return activation_at(name, x).value;
}
double reference_slope(const std::string& name, double x) { return activation_at(name, x).slope; }

Numbers parameters_of(const mlp_model* model) {
  Numbers values(mlp_model_parameters(model));
  if (mlp_model_get_parameters_f64(model, values.data(), std::ssize(values)) != MLP_OK)
    throw std::runtime_error(mlp_last_error());
  return values;
}

Reference::Reference(const mlp_model* model)
    : widths{mlp_model_inputs(model)},
      loss_name(mlp_model_option(model, "loss")),
      parameters(parameters_of(model)) {
  for (std::int64_t layer = 0; layer < mlp_model_layers(model); ++layer) {
    widths.push_back(mlp_model_layer_outputs(model, layer));
    activations.emplace_back(mlp_model_layer_activation(model, layer));
  }
}

std::vector<Numbers> Reference::sums(const double* row) const {
  std::vector<Numbers> layers;
  Numbers inputs(row, row + widths[0]);
  const double* weight = parameters.data();
  for (std::size_t layer = 0; layer < activations.size(); ++layer) {
    Numbers& z = layers.emplace_back(widths[layer + 1]);
    for (double& sum : z) {
      for (const double input : inputs) sum += *weight++ * input;
    }
    for (double& sum : z) sum += *weight++;
    inputs = activated(activations[layer], z);
  }
  return layers;
}

Numbers Reference::predict(const Numbers& x) const {
  Numbers y;
  for (std::size_t at = 0; at < x.size(); at += widths[0]) {
    const Numbers row = activated(activations.back(), sums(&x[at]).back());
    y.insert(y.end(), row.begin(), row.end());
  }
  return y;
}

double Reference::distance_from_kink(const Numbers& x) const {
  double nearest = INFINITY;
  for (std::size_t at = 0; at < x.size(); at += widths[0]) {
    const std::vector<Numbers> z = sums(&x[at]);
    for (std::size_t layer = 0; layer + 1 < z.size(); ++layer) {
      for (const double sum : z[layer]) nearest = std::min(nearest, std::abs(sum));
    }
  }
  return nearest;
}

double Reference::loss(const Numbers& x, const Numbers& targets, Numbers* gradient) const {
  const std::int64_t rows = std::ssize(x) / widths[0];
  const std::int64_t outputs = widths.back();
  if (gradient != nullptr) gradient->assign(parameters.size(), 0);
  double total = 0;
  for (std::int64_t row = 0; row < rows; ++row) {
    const double* const first = &x[row * widths[0]];
    const std::vector<Numbers> z = sums(first);
    const Numbers y = activated(activations.back(), z.back());
    Numbers delta(outputs);
    for (std::int64_t i = 0; i < outputs; ++i) {
      const Point output{y[i], reference_slope(activations.back(), z.back()[i])};
      const Point term = loss_at(loss_name, z.back()[i], output, targets[row * outputs + i],
                                 static_cast<double>(outputs));
      total += term.value;
      delta[i] = term.slope / static_cast<double>(rows);
    }
    std::int64_t end = std::ssize(parameters);
    for (std::int64_t layer = std::ssize(z) - 1; layer >= 0 && gradient != nullptr; --layer) {
      const Numbers inputs = layer == 0 ? Numbers(first, first + widths[0])
                                        : activated(activations[layer - 1], z[layer - 1]);
      const std::int64_t biases = end - std::ssize(delta);
      end = biases - std::ssize(delta) * std::ssize(inputs);
      Numbers earlier(inputs.size());
      for (std::int64_t unit = 0, at = end; unit < std::ssize(delta); ++unit) {
        (*gradient)[biases + unit] += delta[unit];
        for (std::size_t i = 0; i < inputs.size(); ++i, ++at) {
          (*gradient)[at] += delta[unit] * inputs[i];
          earlier[i] += delta[unit] * parameters[at];
        }
      }
      for (std::size_t i = 0; i < inputs.size() && layer > 0; ++i)
        earlier[i] *= reference_slope(activations[layer - 1], z[layer - 1][i]);
      delta = earlier;
    }
  }
  return total / static_cast<double>(rows);
}

double Reference::slope_along(const Numbers& direction, const Numbers& x,
                              const Numbers& targets) const {
  constexpr double kStep = 1e-8;
  const auto loss_after = [&](double step) {
    Reference moved = *this;
    for (std::size_t i = 0; i < direction.size(); ++i) moved.parameters[i] += step * direction[i];
    return moved.loss(x, targets);
  };
  return (loss_after(kStep) - loss_after(-kStep)) / (2 * kStep);
}

Numbers random_numbers(std::int64_t count, unsigned seed, double zeros) {
  std::mt19937 generator(seed);
  std::normal_distribution<float> normal;
  std::bernoulli_distribution is_zero(zeros);
  Numbers values(count);
  for (double& value : values) value = is_zero(generator) ? 0 : normal(generator);
  return values;
}

double relative_error(const Numbers& actual, const Numbers& expected) {
  if (actual.size() != expected.size()) return INFINITY;
  double error = 0;
  double size = 1e-30;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (std::isnan(actual[i] - expected[i])) return INFINITY;
    error = std::max(error, std::abs(actual[i] - expected[i]));
    size = std::max(size, std::abs(expected[i]));
  }
  return error / size;
}

}  // namespace support
