#include "support/graphs.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <random>
#include <sstream>

namespace support {

using namespace mlp::client;
using Index = std::int64_t;

namespace {

template <class T>
std::vector<T> rest_of(std::istream& words) {
  return {std::istream_iterator<T>(words), {}};
}

mlp_status append(mlp_graph* graph, const std::string& node) {
  std::istringstream words(node);
  std::string kind, name;
  Index source = 0, other = 0;
  double constant = 0;
  words >> kind >> source;
  if (kind == "dense" && words >> other >> name)
    return mlp_graph_dense(graph, source, other, name.c_str(), nullptr);
  if (kind == "activation" && words >> name)
    return mlp_graph_activation(graph, source, name.c_str(), nullptr);
  if (kind == "add" && words >> other >> constant)
    return mlp_graph_add(graph, source, other, constant, nullptr);
  if (kind == "multiply" && words >> other)
    return mlp_graph_multiply(graph, source, other, nullptr);
  if (kind == "layer_norm" && words >> constant)
    return mlp_graph_layer_norm(graph, source, constant, nullptr);
  if (kind == "affine") {
    const Numbers both = rest_of<double>(words);
    const Index width = std::ssize(both) / 2;
    return mlp_graph_affine(graph, source, both.data(), both.data() + width, width, nullptr);
  }
  std::vector<Index> list = rest_of<Index>(words);
  if (kind == "select")
    return mlp_graph_select(graph, source, list.data(), std::ssize(list), nullptr);
  if (kind != "concatenate") throw std::invalid_argument(node);
  list.insert(list.begin(), source);
  return mlp_graph_concatenate(graph, list.data(), std::ssize(list), nullptr);
}

// Writes a graph node by node.
class GraphDice {
 public:
  explicit GraphDice(unsigned seed) : random_(seed), widths_{one_of<Index>({1, 2, 3, 7, 19})} {}

  [[nodiscard]] Index inputs() const { return widths_[0]; }
  [[nodiscard]] std::string text() const { return text_.str(); }
  Index below(Index limit) { return static_cast<Index>(random_() % limit); }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }

  void dense(Index source, Index units, const char* name) {
    start("dense", source, units) << units << ' ' << name;
  }

  void add_node(bool is_chain) {
    const Index last = std::ssize(widths_) - 1;
    const Index width = widths_[last];
    const Index earlier = below(last + 1);
    const char* const name =
        one_of({"identity", "relu", "leaky_relu", "elu", "sigmoid", "tanh", "gelu", "gelu_tanh",
                "silu", "softplus", "mish", "softsign", "sine", "square", "clip:-1:2"});
    switch (is_chain || last == 0 ? 0 : below(8)) {
      case 0: return dense(last, one_of<Index>({3, 12, 20, 70, 140}), name);
      case 1: start("activation", last, width) << name; return;
      case 2:
        dense(earlier, width, name);
        start("add", last, width) << last + 1 << " 0.75";
        return;
      case 3:
        dense(earlier, width, name);
        start("multiply", last, width) << last + 1;
        return;
      case 4:
        start("affine", last, width);
        for (const double value : random_numbers(2 * width, static_cast<unsigned>(random_())))
          text_ << value << ' ';
        return;
      case 5:
        start("select", last, 9);
        for (int i = 0; i < 9; ++i) text_ << below(width) << ' ';
        return;
      case 6: start("concatenate", last, width + widths_[earlier]) << earlier; return;
      default: start("layer_norm", last, width) << 0.01;
    }
  }

  void finish(Index outputs, const char* name) { dense(std::ssize(widths_) - 1, outputs, name); }

 private:
  std::ostream& start(const char* kind, Index source, Index width) {
    widths_.push_back(width);
    return text_ << (widths_.size() > 2 ? "; " : "") << kind << ' ' << source << ' ';
  }

  std::mt19937 random_;
  std::vector<Index> widths_;
  std::ostringstream text_;
};

}  // namespace

Graph graph_of(Index inputs, const std::string& nodes) {
  auto graph = make<Graph>(mlp_graph_create, inputs);
  std::istringstream text(nodes);
  for (std::string node; std::getline(text, node, ';');) check(append(graph.get(), node));
  return graph;
}

Model model_of(const std::string& nodes, const std::string& input_transforms,
               const std::string& output_transforms) {
  auto model =
      make<Model>(mlp_model_create_from_graph, graph_of(std::ssize(input_transforms), nodes).get(),
                  options({{"precision", "float64"}}).get());
  for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS}) {
    if (side == MLP_OUTPUTS && mlp_model_classes(model.get()) > 0) break;
    const std::string& kinds = side == MLP_INPUTS ? input_transforms : output_transforms;
    Numbers offset, scale;
    for (Index i = 0; i < std::ssize(kinds); ++i) {
      offset.push_back(0.1 * static_cast<double>(i % 3 - 1));
      scale.push_back((side == MLP_INPUTS ? 0.75 : 0.125) * static_cast<double>(1 + i % 2));
      check(mlp_model_set_transform(model.get(), side, i,
                                    static_cast<mlp_transform>(kinds[i] - '0'), 0.25, -0.1, 1.5));
    }
    check(mlp_model_set_scaling(model.get(), side, offset.data(), scale.data(), std::ssize(kinds)));
  }
  return model;
}

RandomModel::RandomModel(unsigned seed) {
  GraphDice dice(seed);
  for (Index left = 1 + dice.below(7); left > 0; --left) dice.add_node(seed % 4 == 0);
  const auto outputs = dice.one_of<Index>({1, 2, 5});
  dice.finish(outputs,
              outputs > 1 && seed % 5 == 0 ? "softmax" : dice.one_of({"identity", "tanh"}));
  const auto transforms = [&](Index count) {
    std::string kinds(count, '0');
    for (char& kind : kinds) kind = seed % 2 == 0 ? '0' : dice.one_of({'0', '1', '2', '3'});
    return kinds;
  };
  const std::string of_inputs = transforms(dice.inputs());
  nodes = dice.text();
  model = model_of(nodes, of_inputs, transforms(outputs));
  // Biases start at 0 and gains at 1, which would hide mistakes.
  Numbers parameters = random_numbers(mlp_model_parameters(model.get()), seed);
  for (Index at = 0; const double initial : parameters_of(model.get())) {
    parameters[at] = static_cast<float>(initial + 0.05 * parameters[at]);
    ++at;
  }
  check(mlp_model_set_parameters_f64(model.get(), parameters.data(), std::ssize(parameters)));
}

Probe random_probe(const mlp_model* model, Index rows, unsigned seed) {
  const Index inputs = mlp_model_inputs(model), outputs = mlp_model_outputs(model);
  const auto draw = [&](Index count) { return random_numbers(count, ++seed); };
  const auto positive = [&](Index count) {
    Numbers values = draw(count);
    for (double& value : values) value = 1.1 + 0.9 * std::tanh(value);
    return values;
  };
  Probe probe{rows,
              {},
              draw(rows * inputs),
              draw(rows * outputs),
              draw(rows * outputs * inputs),
              positive(rows * outputs),
              draw(rows * outputs * inputs)};
  while (std::ssize(probe.x) < rows * inputs) {
    const Numbers row = positive(inputs);
    if (distance_from_kink(model, row) > 1e-4)
      probe.x.insert(probe.x.end(), row.begin(), row.end());
  }
  for (double& value : probe.derivatives) value = value > 0.6 ? NAN : value;
  return probe;
}

Probe Probe::cycled(Index first, Index count) const {
  Probe other;
  other.rows = count;
  for (const auto array : kArrays) {
    const Numbers& from = this->*array;
    const Index width = std::ssize(from) / rows;
    for (Index at = first * width; at < (first + count) * width; ++at)
      (other.*array).push_back(from[at % std::ssize(from)]);
  }
  return other;
}

Dataset Probe::dataset(const mlp_model* model) const {
  const Index inputs = mlp_model_inputs(model), outputs = mlp_model_outputs(model);
  auto made = make<Dataset>(mlp_dataset_create, MLP_FLOAT64, rows, x.data(), inputs, inputs);
  check(mlp_dataset_set_targets(made.get(), MLP_FLOAT64, targets.data(), outputs, outputs));
  check(mlp_dataset_set_derivatives(made.get(), MLP_FLOAT64, derivatives.data(), outputs, inputs));
  return made;
}

Results row_results(const mlp_model* model, const Probe& probe) {
  const Index inputs = mlp_model_inputs(model), outputs = mlp_model_outputs(model);
  const Index rows = probe.rows;
  const double* const x = probe.x.data();
  const double* const direction = probe.direction.data();
  Results results;
  const auto room = [&](const char* name, Index width) {
    return (results[name] = Numbers(rows * width, NAN)).data();
  };
  check(mlp_predict_f64(model, rows, x, inputs, room("y", outputs), outputs));
  check(mlp_jacobian_f64(model, rows, x, inputs, nullptr, outputs,
                         room("jacobian", outputs * inputs)));
  check(mlp_hessian_f64(model, rows, x, inputs, nullptr, outputs, nullptr,
                        room("hessian", outputs * inputs * inputs)));
  check(mlp_jvp_f64(model, rows, x, inputs, direction, nullptr, outputs, room("jvp", outputs)));
  check(
      mlp_vjp_f64(model, rows, x, inputs, probe.dy.data(), nullptr, outputs, room("vjp", inputs)));
  check(mlp_hvp_f64(model, rows, x, inputs, direction, nullptr, outputs, nullptr,
                    room("hvp", outputs * inputs)));
  return results;
}

Results gradient_results(const mlp_model* model, mlp_trainer* trainer, const Probe& probe) {
  const Index count = mlp_model_parameters(model);
  Results results{{"host", Numbers(count)}};
  check(mlp_trainer_accumulate(trainer, MLP_FLOAT64, probe.rows, probe.x.data(),
                               mlp_model_inputs(model), probe.dy.data(), mlp_model_outputs(model),
                               probe.djacobian.data()));
  check(mlp_trainer_take_gradient(trainer, results["host"].data(), count));
  if (mlp_model_classes(model) > 0) return results;
  results.insert({{"loss", Numbers(1)}, {"gradient", Numbers(count)}});
  check(mlp_trainer_gradient_f64(trainer, probe.dataset(model).get(), results["loss"].data(),
                                 results["gradient"].data(), count));
  return results;
}

}  // namespace support
