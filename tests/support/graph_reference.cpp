// A graph on hyper-dual numbers, one row at a time. It states only each node's value: derivatives
// come from the arithmetic, so it shares no rule with the engine.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "support/graphs.hpp"

namespace support {
namespace {

using Index = std::int64_t;
using mlp::client::check;

// value + a e1 + b e2 + ab e1 e2, where e1^2 = e2^2 = 0.
struct Dual {
  Dual(double real = 0, double by_a = 0, double by_b = 0, double by_both = 0)  // NOLINT
      : value(real), a(by_a), b(by_b), ab(by_both) {}
  // f of this number, given f, f' and f'' at its value.
  [[nodiscard]] Dual through(double f, double slope, double curvature) const {
    return {f, slope * a, slope * b, slope * ab + curvature * a * b};
  }

  double value, a, b, ab;
};
using Duals = std::vector<Dual>;

Dual operator+(Dual p, Dual q) { return {p.value + q.value, p.a + q.a, p.b + q.b, p.ab + q.ab}; }
Dual operator*(Dual p, Dual q) {
  return {p.value * q.value, p.a * q.value + p.value * q.a, p.b * q.value + p.value * q.b,
          p.ab * q.value + p.a * q.b + p.b * q.a + p.value * q.ab};
}
Dual operator-(Dual p, Dual q) { return p + q * -1; }
Dual power(Dual p, double n) {
  return p.through(std::pow(p.value, n), n * std::pow(p.value, n - 1),
                   n * (n - 1) * std::pow(p.value, n - 2));
}
Dual operator/(Dual p, Dual q) { return p * power(q, -1); }
Dual exp(Dual p) { return p.through(std::exp(p.value), std::exp(p.value), std::exp(p.value)); }
Dual log(Dual p) { return p.through(std::log(p.value), 1 / p.value, -1 / (p.value * p.value)); }
Dual tanh(Dual p) {
  const double t = std::tanh(p.value);
  return p.through(t, 1 - t * t, -2 * t * (1 - t * t));
}
Dual mean(const Duals& row) {
  return std::accumulate(row.begin(), row.end(), Dual()) / static_cast<double>(row.size());
}

Dual activate(const std::string& name, Dual z) {
  const bool is_positive = z.value > 0;
  if (name == "identity" || name == "softmax") return z;
  if (name == "relu") return is_positive ? z : 0;
  if (name == "leaky_relu") return is_positive ? z : z * 0.01;
  if (name == "elu") return is_positive ? z : exp(z) - 1;
  if (name == "sigmoid") return (tanh(z / 2) + 1) / 2;
  if (name == "tanh") return tanh(z);
  if (name == "silu") return z * activate("sigmoid", z);
  if (name == "softplus") return is_positive ? z + log(exp(0 - z) + 1) : log(exp(z) + 1);
  if (name == "mish") return z * tanh(activate("softplus", z));
  if (name == "softsign") return z / (is_positive ? 1 + z : 1 - z);
  if (name == "square") return z * z;
  if (name == "sine") return z.through(std::sin(z.value), std::cos(z.value), -std::sin(z.value));
  if (name == "clip:-1:2") return z.value < -1 ? -1 : (z.value > 2 ? 2 : z);
  const double root = std::sqrt(2 / std::numbers::pi);
  if (name == "gelu_tanh") return z / 2 * (1 + tanh(root * (z + 0.044715 * z * z * z)));
  if (name != "gelu") throw std::invalid_argument(name);
  const double bell = root / 2 * std::exp(-z.value * z.value / 2);
  return z * z.through(std::erfc(-z.value / std::numbers::sqrt2) / 2, bell, -z.value * bell);
}

class Evaluator {
 public:
  explicit Evaluator(const mlp_model* model)
      : parameters(converted<Dual>(parameters_of(model))),
        model_(model),
        graph_(mlp_model_graph(model)) {}

  // From the user's units to the network's, or `back`.
  [[nodiscard]] Duals scaled(mlp_side side, Duals row, bool back = false) const {
    Numbers offset(row.size()), scale(row.size());
    check(mlp_model_get_scaling(model_, side, offset.data(), scale.data(), std::ssize(row)));
    for (Index i = 0; i < std::ssize(row); ++i) {
      mlp_transform kind{};
      double p = 0, centre = 0, width = 0;
      check(mlp_model_get_transform(model_, side, i, &kind, &p, &centre, &width));
      Dual u = back ? row[i] * scale[i] + offset[i] : (row[i] - centre) / width;
      if (kind == MLP_TRANSFORM_LOG) u = back ? exp(u) : log(u);
      if (kind == MLP_TRANSFORM_ASINH)
        u = back ? (exp(u) - exp(0 - u)) / 2 : log(u + power(u * u + 1, 0.5));
      if (kind == MLP_TRANSFORM_POWER) u = back ? power(1 + p * u, 1 / p) : (power(u, p) - 1) / p;
      row[i] = back ? u * width + centre : (u - offset[i]) / scale[i];
    }
    return row;
  }

  // In the network's units, on both sides.
  Duals network(const Duals& inputs) {
    values_ = {inputs};
    next_ = parameters.data();
    for (Index node = 1; node < mlp_graph_nodes(graph_); ++node)
      values_.push_back(activated(mlp_graph_node_activation(graph_, node), value_of(node)));
    return values_.back();
  }

  Duals predict(const Duals& x) {
    return scaled(MLP_OUTPUTS, network(scaled(MLP_INPUTS, x)), true);
  }

  Duals parameters;
  double nearest_kink = INFINITY;

 private:
  Duals activated(const std::string& name, Duals row) {
    for (Dual& z : row) {
      // An exact 0, as from an earlier ReLU, is one in any arithmetic.
      if (name != "identity" && z.value != 0)
        nearest_kink = std::min(nearest_kink, std::abs(z.value));
      if (name == "clip:-1:2" && z.value != -1 && z.value != 2)
        nearest_kink = std::min({nearest_kink, std::abs(z.value + 1), std::abs(z.value - 2)});
      z = name == "softmax" ? exp(z) : activate(name, z);
    }
    if (name != "softmax") return row;
    const Dual sum = mean(row) * static_cast<double>(row.size());
    for (Dual& z : row) z = z / sum;
    return row;
  }

  // Before any activation.
  Duals value_of(Index node) {
    const Index width = mlp_graph_node_width(graph_, node);
    const Index sources = mlp_graph_node_sources(graph_, node);
    const auto source = [&](Index at) -> const Duals& {
      return values_[mlp_graph_node_source(graph_, node, at)];
    };
    const Duals& first = source(0);
    Duals row(width);
    const auto each = [&](const auto& formula) {
      for (Index i = 0; i < width; ++i) row[i] = formula(i);
      return row;
    };
    double constant = 0;
    Numbers scale(width), shift(width);
    std::vector<Index> columns(width);
    switch (mlp_graph_node_kind(graph_, node)) {
      case MLP_NODE_DENSE:
        for (Dual& sum : row) {
          for (const Dual& input : first) sum = sum + input * *next_++;
        }
        return each([&](Index i) { return row[i] + *next_++; });
      case MLP_NODE_ADD:
        check(mlp_graph_get_constant(graph_, node, &constant));
        return each([&](Index i) { return first[i] + constant * source(1)[i]; });
      case MLP_NODE_MULTIPLY: return each([&](Index i) { return first[i] * source(1)[i]; });
      case MLP_NODE_AFFINE:
        check(mlp_graph_get_affine(graph_, node, scale.data(), shift.data(), width));
        return each([&](Index i) { return first[i] * scale[i] + shift[i]; });
      case MLP_NODE_SELECT:
        check(mlp_graph_get_columns(graph_, node, columns.data(), width));
        return each([&](Index i) { return first[columns[i]]; });
      case MLP_NODE_CONCATENATE:
        row.clear();
        for (Index at = 0; at < sources; ++at)
          row.insert(row.end(), source(at).begin(), source(at).end());
        return row;
      case MLP_NODE_MEAN:
        for (Index at = 0; at < sources; ++at)
          each([&](Index i) { return row[i] + source(at)[i] / static_cast<double>(sources); });
        return row;
      case MLP_NODE_LAYER_NORM: {
        check(mlp_graph_get_constant(graph_, node, &constant));
        const Dual centre = mean(first);
        const Dual variance =
            mean(each([&](Index i) { return (first[i] - centre) * (first[i] - centre); }));
        each([&](Index i) {
          return (first[i] - centre) * power(variance + constant, -0.5) * *next_++;
        });
        return each([&](Index i) { return row[i] + *next_++; });
      }
      default: return first;
    }
  }

  const mlp_model* model_;
  const mlp_graph* graph_;
  std::vector<Duals> values_;
  const Dual* next_ = nullptr;  // parameter
};

Duals row_of(const Numbers& array, Index row, Index width) {
  return {array.begin() + row * width, array.begin() + (row + 1) * width};
}

// `row`, changing along e1 in one column.
Duals varied(Duals row, Index column) {
  row[column].a = 1;
  return row;
}

constexpr unsigned kDirections = 3;

void add_row_results(const mlp_model* model, const Probe& probe, Results& results) {
  const Index inputs = mlp_model_inputs(model), outputs = mlp_model_outputs(model);
  Evaluator evaluator(model);
  const auto room = [&](const char* name, Index width) -> Numbers& {
    return results[name] = Numbers(probe.rows * width);
  };
  Numbers &y = room("y", outputs), &jacobian = room("jacobian", outputs * inputs);
  Numbers &hessian = room("hessian", outputs * inputs * inputs), &jvp = room("jvp", outputs);
  Numbers &vjp = room("vjp", inputs), &hvp = room("hvp", outputs * inputs);
  for (Index row = 0; row < probe.rows; ++row) {
    for (Index pair = 0; pair < inputs * inputs; ++pair) {
      const Index i = pair / inputs, j = pair % inputs;
      Duals x = varied(row_of(probe.x, row, inputs), i);
      x[j].b = 1;
      const double along = probe.direction[row * inputs + j];
      for (Index at = row * outputs; const Dual& output : evaluator.predict(x)) {
        y[at] = output.value;
        jacobian[at * inputs + i] = output.a;
        hessian[at * inputs * inputs + pair] = output.ab;
        hvp[at * inputs + i] += output.ab * along;
        jvp[at] += i == 0 ? output.b * along : 0;
        vjp[row * inputs + i] += j == 0 ? output.a * probe.dy[at] : 0;
        ++at;
      }
    }
  }
}

// These two are functions of the parameters, which change along e2.

Dual host_loss(Evaluator& evaluator, const Probe& probe, Index inputs, Index outputs) {
  Dual sum;
  for (Index row = 0; row < probe.rows; ++row) {
    for (Index i = 0; i < inputs; ++i) {
      const Duals x = varied(row_of(probe.x, row, inputs), i);
      for (Index at = row * outputs; const Dual& y : evaluator.predict(x)) {
        sum = sum + Dual(y.a, 0, y.ab) * probe.djacobian[at * inputs + i];
        sum = sum + Dual(y.value, 0, y.b) * (i == 0 ? probe.dy[at] : 0);
        ++at;
      }
    }
  }
  return sum;
}

Dual training_loss(Evaluator& evaluator, const Probe& probe, Index inputs, Index outputs) {
  Dual sum;
  for (Index row = 0; row < probe.rows; ++row) {
    for (Index i = 0; i < inputs; ++i) {
      const Duals x = evaluator.scaled(MLP_INPUTS, varied(row_of(probe.x, row, inputs), i));
      Duals known = row_of(probe.targets, row, outputs);
      for (Index at = row * outputs; Dual & y : known) y.a = probe.derivatives[at++ * inputs + i];
      known = evaluator.scaled(MLP_OUTPUTS, known);
      for (Index at = 0; const Dual& z : evaluator.network(x)) {
        const Dual error(z.value - known[at].value, 0, z.b);
        const Dual slope_error = Dual(z.a - known[at].a, 0, z.ab) / x[i].a;
        sum = sum + error * error;
        if (!std::isnan(known[at++].a)) sum = sum + kDerivativeWeight * slope_error * slope_error;
      }
    }
  }
  return sum / static_cast<double>(probe.rows * inputs * outputs);
}

}  // namespace

Numbers projected(const Numbers& gradient) {
  Numbers products;
  for (unsigned seed = 0; seed < kDirections; ++seed) {
    const Numbers direction = random_numbers(std::ssize(gradient), seed);
    products.push_back(
        std::inner_product(gradient.begin(), gradient.end(), direction.begin(), 0.0));
  }
  return products;
}

Results reference_results(const mlp_model* model, const Probe& probe) {
  const Index inputs = mlp_model_inputs(model), outputs = mlp_model_outputs(model);
  Results results;
  add_row_results(model, probe, results);
  Evaluator evaluator(model);
  for (unsigned seed = 0; seed < kDirections; ++seed) {
    for (Index at = 0; const double step : random_numbers(mlp_model_parameters(model), seed))
      evaluator.parameters[at++].b = step;
    results["host"].push_back(host_loss(evaluator, probe, inputs, outputs).b);
    if (mlp_model_classes(model) > 0) continue;
    const Dual loss = training_loss(evaluator, probe, inputs, outputs);
    results["loss"] = {loss.value};
    results["gradient"].push_back(loss.b);
  }
  return results;
}

double distance_from_kink(const mlp_model* model, const Numbers& row) {
  Evaluator evaluator(model);
  evaluator.predict(converted<Dual>(row));
  return evaluator.nearest_kink;
}

}  // namespace support
