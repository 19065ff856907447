// Fixtures, and predictions to hold against them.
#pragma once

#include <gmock/gmock.h>

#include <random>

#include "exchange/import.hpp"
#include "exchange/network.hpp"
#include "support/scratch.hpp"

namespace mlp::exchange {

using Numbers = std::vector<double>;

inline std::string fixture(const std::string& name) {
  return support::source_path("tests/exchange/fixtures/" + name);
}

inline client::Model imported(const std::string& name, const ImportRequest& request = {}) {
  return import_model(fixture(name), request).model;
}

// From the cells of the model's columns.
inline Numbers predict(const mlp_model* model, const Numbers& cells) {
  const Index inputs = mlp_model_inputs(model);
  const Index named = mlp_schema_columns(mlp_model_schema(model));
  const Index columns = named > 0 ? named : inputs;
  const Index rows = std::ssize(cells) / columns;
  Numbers x(rows * inputs);
  Numbers y(rows * mlp_model_outputs(model));
  check(mlp_model_encode(model, rows, cells.data(), columns, x.data(), inputs));
  check(mlp_predict_f64(model, rows, x.data(), inputs, y.data(), mlp_model_outputs(model)));
  return y;
}

inline auto near(const Numbers& expected, double tolerance = 1e-5) {
  return testing::Pointwise(testing::NanSensitiveDoubleNear(tolerance), expected);
}

// Each node's kind as a letter, with its activation: "D:tanh D +" is two dense nodes and a sum.
inline std::string outline(const mlp_model* model) {
  Texts words;
  for (const Node& node : to_network(model).nodes) {
    if (node.kind == MLP_NODE_INPUT) continue;
    words.emplace_back(1, "IDA+*FSCNM"[node.kind]);
    if (node.activation != Function{}) words.back() += ":" + node.activation.text();
  }
  return fmt::to_string(fmt::join(words, " "));
}

inline const Texts kActivations{
    "identity", "relu", "leaky_relu:0.3", "elu:2",          "exp",           "sigmoid",
    "tanh",     "gelu", "gelu_tanh",      "silu",           "softplus",      "softsign",
    "sine:3",   "mish", "square",         "clip:-0.25:0.5", "clip:-inf:0.25"};

// Appends a dense node with random parameters.
inline Index add_dense(Network& network, Index source, Index width, const std::string& activation,
                       std::mt19937& random) {
  const Index inputs = network.nodes[source].width;
  std::normal_distribution<double> normal(0, 1 / std::sqrt(inputs + 1));
  Numbers weight(width * inputs);
  Numbers bias(width);
  for (Numbers* values : {&weight, &bias})
    std::ranges::generate(*values, [&] { return normal(random); });
  return network.append({MLP_NODE_DENSE,
                         width,
                         {source},
                         Function::parse(activation),
                         {{width, inputs}, weight},
                         {},
                         bias});
}

// A regression of five positive inputs, with every activation, transform and kind of node but the
// mean.
inline Network of_everything(bool float64, unsigned seed = 1) {
  std::mt19937 random(seed);
  Network network{.nodes = {{MLP_NODE_INPUT, 5}},
                  .inputs = Side(5),
                  .outputs = Side(5),
                  .float64 = float64,
                  .task = "regression"};
  network.inputs.transforms = {{MLP_TRANSFORM_LOG, 0, -1, 2},
                               {},
                               {MLP_TRANSFORM_ASINH, 0, 1, 0.5},
                               {MLP_TRANSFORM_POWER, 0.25},
                               {MLP_TRANSFORM_POWER, -1, 0, 3}};
  network.inputs.offset = {0.5, 1, 0, 0.25, -1};
  network.inputs.scale = {0.5, 1, 2, 1, 4};
  network.outputs.transforms = {{MLP_TRANSFORM_POWER, 1.0 / 3},
                                {MLP_TRANSFORM_LOG, 0, 1, 0.5},
                                {},
                                {MLP_TRANSFORM_ASINH, 0, 0, 2},
                                {MLP_TRANSFORM_POWER, 0.4}};
  network.outputs.offset = {-3, 0.1 * seed, 1, 0, 0};
  network.outputs.scale = {1, 0.25, 0.5, 0.25, 0.25};
  Integers branches;
  for (const std::string& name : kActivations)
    branches.push_back(add_dense(network, 0, 3, name, random));
  const Index all = network.append({MLP_NODE_CONCATENATE, 3 * std::ssize(branches), branches});
  const Index wide =
      add_dense(network, add_dense(network, all, 27, "tanh", random), 3, "identity", random);
  const Index some =
      network.append({.kind = MLP_NODE_SELECT, .width = 3, .sources = {0}, .columns = {4, 1, 1}});
  const Index sum =
      network.append({.kind = MLP_NODE_ADD, .width = 3, .sources = {wide, some}, .constant = -0.5});
  const Index gated = network.append({MLP_NODE_MULTIPLY, 3, {sum, branches[5]}});
  const Index normal = network.append(
      {MLP_NODE_LAYER_NORM, 3, {gated}, {}, {}, {1, 0.5, 2}, {0, 0.25, -1}, {}, 0.1});
  const Index moved =
      network.append({MLP_NODE_AFFINE, 3, {sum}, {}, {}, {2, -1, 0.5}, {0.5, 0, 1}});
  const Index bent = network.activate(moved, {"silu"}, false);
  add_dense(network, network.append({MLP_NODE_CONCATENATE, 6, {normal, bent}}), 5, "identity",
            random);
  return network;
}

// Three inputs, and the probabilities of three classes.
inline Network classifier(unsigned seed) {
  std::mt19937 random(seed);
  Network network{
      .nodes = {{MLP_NODE_INPUT, 3}}, .inputs = Side(3), .outputs = Side(3), .task = "multiclass"};
  network.inputs.offset = {1, 0.5 * seed, 2};
  add_dense(network, add_dense(network, 0, 9, "tanh", random), 3, "softmax", random);
  return network;
}

inline client::Model ensemble_of(const Network& first, const Network& second) {
  const std::array owners{to_model(first), to_model(second)};
  const std::array<const mlp_model*, 2> members{owners[0].get(), owners[1].get()};
  return make<client::Model>(mlp_model_create_ensemble, members.data(), 2);
}

// Numbers from 0.5 to 2.5 that float32 holds exactly.
inline Numbers positive_numbers(Index count) {
  std::mt19937 random(7);
  Numbers numbers(count);
  for (double& number : numbers) number = std::uniform_real_distribution(0.5F, 2.5F)(random);
  return numbers;
}

// The rows in NAME.rows, and what the model's source predicted for them.
struct Recorded {
  Numbers cells;
  Numbers predictions;

  Recorded(const std::string& name, Index outputs) {
    std::ifstream file(fixture(name + ".rows"));
    for (std::string line; std::getline(file, line);) {
      std::istringstream words(line);
      for (std::string word; words >> word;) cells.push_back(std::stod(word));
      predictions.insert(predictions.end(), cells.end() - outputs, cells.end());
      cells.resize(cells.size() - outputs);
    }
    if (cells.empty()) throw std::runtime_error("no rows for " + name);
  }
};

// For EXPECT_TRUE: importing `path` fails with `words` in the message.
inline testing::AssertionResult refused(const std::string& path, const std::string& words,
                                        const ImportRequest& request = {}) {
  try {
    import_model(path, request);
  } catch (const client::Error& error) {
    const bool named = std::string_view(error.what()).find(words) != std::string_view::npos;
    return (named ? testing::AssertionSuccess() : testing::AssertionFailure()) << error.what();
  }
  return testing::AssertionFailure() << path << " was imported";
}

}  // namespace mlp::exchange
