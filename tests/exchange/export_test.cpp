#include <cmath>

#include "exchange/onnx_graph.hpp"
#include "models.hpp"

namespace mlp::exchange {
namespace {

// 1e9 +/- 1 beside a column of categories, both with gaps.
Network awkward(const std::string& hidden, const std::string& task, const std::string& last) {
  std::mt19937 random(3);
  const auto layer = [&](Index inputs, Index outputs, const std::string& activation) {
    DenseLayer dense{inputs, outputs, Floats(inputs * outputs), Floats(outputs), activation};
    for (auto* values : {&dense.weight, &dense.bias}) {
      for (float& value : *values) value = std::normal_distribution<float>()(random);
    }
    return dense;
  };
  const Index outputs = task == "binary" ? 1 : 2;
  Network network{.layers = {layer(4, 5, hidden), layer(5, outputs, last)},
                  .input_scaling = {{1e9 + 0.3, 0, 0, -1}, {0.7, 1, 1, 3}},
                  .output_scaling = {Numbers(outputs, 0), Numbers(outputs, 1)},
                  .task = task,
                  .columns = {{"t \"µs\"", {}, 1e9 + 0.25}, {"kind", {"a,b", ""}, 1}, {"plain"}}};
  if (task == "regression") network.output_scaling = {{2e9 + 0.1, 1}, {0.5, 2}};
  if (task == "binary" || task == "multiclass") {
    network.targets = {"label"};
    network.classes = {"-1", "<b>"};
  } else {
    network.targets = {"u", "v"};
  }
  return network;
}

class Export : public testing::Test, protected support::Scratch {
 protected:
  std::string exported(const mlp_model* model, Precision precision = Precision::automatic) const {
    const Bytes bytes = write_onnx(to_network(model), precision).bytes;
    return write("model.onnx", {bytes.begin(), bytes.end()});
  }

  void expect_round_trip(const Network& network) const {
    const client::Model model = to_model(network);
    const Imported again = import_model(exported(model.get()), {});
    const Numbers cells{1e9 + 1, 0, 2, NAN, 1, -3, 1e9 - 0.5, NAN, 0};
    EXPECT_EQ(predict(again.model.get(), cells), predict(model.get(), cells));
    EXPECT_FALSE(again.task_is_guessed);
    const Network result = to_network(again.model.get());
    EXPECT_EQ(result.task, network.task);
    EXPECT_EQ(result.loss, mlp_model_option(model.get(), "loss"));
    EXPECT_EQ(result.layers[0].activation, network.layers[0].activation);
    EXPECT_EQ(result.layers[0].weight, network.layers[0].weight);
    EXPECT_EQ(result.columns, network.columns);
    EXPECT_EQ(result.targets, network.targets);
    EXPECT_EQ(result.classes, network.classes);
  }
};

TEST_F(Export, RoundTripKeepsEveryActivation) {
  for (const char* name : {"identity", "relu", "leaky_relu", "leaky_relu:0.3", "elu", "elu:2",
                           "exp", "sigmoid", "tanh", "gelu", "gelu_tanh", "silu", "softplus"}) {
    SCOPED_TRACE(name);
    expect_round_trip(awkward(name, "regression", name == std::string("exp") ? "tanh" : name));
  }
}

TEST_F(Export, RoundTripKeepsEveryKindOfClassifier) {
  for (const auto& [task, last] : {std::pair{"multiclass", "softmax"},
                                   {"multiclass", "identity"},
                                   {"binary", "sigmoid"},
                                   {"binary", "identity"},
                                   {"multilabel", "sigmoid"}}) {
    SCOPED_TRACE(task);
    expect_round_trip(awkward("relu", task, last));
  }
  Network squared = awkward("relu", "multiclass", "sigmoid");
  squared.loss = "half_sse";
  expect_round_trip(squared);
}

TEST_F(Export, TakesFloat64OnlyWhereFloat32WouldLoseTheValues) {
  const client::Model model = to_model(awkward("relu", "multiclass", "softmax"));
  const Graph graph = read_graph(exported(model.get()));
  EXPECT_EQ(graph.inputs[0].element, Element::float64);
  EXPECT_EQ(graph.outputs[0].element, Element::float32);
  EXPECT_EQ(graph.inputs[0].shape, (Shape{Port::kFree, 4}));

  const std::string narrow = exported(model.get(), Precision::float32);
  EXPECT_EQ(read_graph(narrow).inputs[0].element, Element::float32);
  EXPECT_NEAR(read_onnx(narrow).input_scaling.offset[0], 1e9 + 0.3, 1e-6);

  Network tiny = awkward("relu", "binary", "sigmoid");
  tiny.input_scaling.scale[3] = 1e-60;
  EXPECT_THROW(write_onnx(tiny, Precision::float32), client::Error);
}

// ONNX Runtime made the predictions in exported.onnx.rows, which the import tests compare with.
TEST_F(Export, WritesTheGraphThatOnnxRuntimeRan) {
  const Graph ran = read_graph(fixture("exported.onnx"));
  const Graph written = read_graph(exported(imported("torch_stack_dynamo20.onnx").get()));
  EXPECT_EQ(written.opset, ran.opset);
  EXPECT_TRUE(written.nodes == ran.nodes);
  ASSERT_EQ(written.constants.size(), ran.constants.size());
  for (const auto& [name, tensor] : ran.constants) {
    EXPECT_EQ(written.constants.at(name).shape, tensor.shape);
    EXPECT_THAT(written.constants.at(name).numbers(), near(tensor.numbers())) << name;
  }
}

}  // namespace
}  // namespace mlp::exchange
