#include <mlp/exchange.h>

#include <cmath>

#include "exchange/export.hpp"
#include "exchange/onnx/file.hpp"
#include "exchange/onnx/onnx.hpp"
#include "models.hpp"

namespace mlp::exchange {
namespace {

// 1e9 +/- 1 beside a column of categories, both with gaps.
Network awkward(const std::string& hidden, const std::string& task, const std::string& last) {
  std::mt19937 random(3);
  const Index outputs = task == "binary" ? 1 : 2;
  Network network{.nodes = {{MLP_NODE_INPUT, 4}},
                  .inputs = Side(4),
                  .outputs = Side(outputs),
                  .task = task,
                  .columns = {{"t \"µs\"", {}, 1e9 + 0.25}, {"kind", {"a,b", ""}, 1}, {"plain"}}};
  add_dense(network, add_dense(network, 0, 5, hidden, random), outputs, last, random);
  network.inputs.offset = {1e9 + 0.3, 0, 0, -1};
  network.inputs.scale = {0.7, 1, 1, 3};
  if (task == "regression") {
    network.outputs.offset = {2e9 + 0.1, 1};
    network.outputs.scale = {0.5, 2};
  }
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
  std::string exported(const mlp_model* model, const std::string& precision = "") const {
    const Bytes bytes = export_model(model, "model.onnx", precision, false).bytes;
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
    EXPECT_EQ(outline(again.model.get()), outline(model.get()));
    EXPECT_EQ(result.nodes[1].weight, to_network(model.get()).nodes[1].weight);
    EXPECT_EQ(result.columns, network.columns);
    EXPECT_EQ(result.targets, network.targets);
    EXPECT_EQ(result.classes, network.classes);
  }
};

TEST_F(Export, RoundTripKeepsEveryActivation) {
  for (const std::string& name : kActivations) {
    SCOPED_TRACE(name);
    expect_round_trip(awkward(name, "regression", name == "exp" ? "tanh" : name));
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
  const OnnxGraph graph = read_graph(exported(model.get()));
  EXPECT_EQ(graph.inputs[0].element, Element::float64);
  EXPECT_EQ(graph.outputs[0].element, Element::float32);
  EXPECT_EQ(graph.inputs[0].shape, (Shape{Port::kFree, 4}));

  const std::string narrow = exported(model.get(), "float32");
  EXPECT_EQ(read_graph(narrow).inputs[0].element, Element::float32);
  EXPECT_NEAR(read_onnx(narrow).inputs.offset[0], 1e9 + 0.3, 1e-6);

  Network tiny = awkward("relu", "binary", "sigmoid");
  tiny.inputs.scale[3] = 1e-60;
  EXPECT_THROW(write_onnx(tiny, false, false), client::Error);
}

TEST_F(Export, RoundTripKeepsGraphsTransformsAndEnsembles) {
  const std::array models{to_model(of_everything(false)), to_model(of_everything(true)),
                          ensemble_of(of_everything(true), of_everything(true, 2)),
                          ensemble_of(classifier(1), classifier(2))};
  for (const client::Model& model : models) {
    const client::Model again = import_model(exported(model.get()), {}).model;
    const bool float64 = to_network(model.get()).float64;
    const Numbers x = positive_numbers(20 * mlp_model_inputs(model.get()));
    EXPECT_THAT(predict(again.get(), x), near(predict(model.get(), x), float64 ? 1e-12 : 1e-5));
    EXPECT_EQ(mlp_model_members(again.get()), mlp_model_members(model.get()));
    EXPECT_EQ(mlp_model_parameters(again.get()), mlp_model_parameters(model.get()));
    EXPECT_EQ(to_network(again.get()).outputs.transforms,
              to_network(model.get()).outputs.transforms);
  }
}

// Without the notes on what its formulas mean, an import follows the operators themselves.
TEST_F(Export, SpellsOutWhatItsNotesSay) {
  for (const std::string& name : kActivations) {
    const client::Model model = to_model(awkward(name, "regression", "identity"));
    OnnxGraph graph = read_graph(exported(model.get()));
    for (OnnxNode& node : graph.nodes) node.meaning.clear();
    const Bytes bytes = serialise_graph(graph);
    const client::Model again =
        import_model(write("plain.onnx", {bytes.begin(), bytes.end()}), {}).model;
    const Numbers cells{1e9 + 1, 0, 2, 1e9 - 0.5, 1, -3};
    EXPECT_THAT(predict(again.get(), cells), near(predict(model.get(), cells))) << name;
  }
}

TEST_F(Export, TheCallsImportAndReplaceOnlyTheirOwnKind) {
  const auto model = make<client::Model>(mlp_import, fixture("torch_heads.onnx").c_str());
  for (const char* name : {"m.onnx", "m.c", "m.f90"}) {
    const std::string file = write(name, "mine");
    EXPECT_EQ(mlp_export(model.get(), file.c_str(), 0), MLP_ERROR_FILE);
    EXPECT_EQ(support::read_file(file), "mine");
    EXPECT_EQ(mlp_export(model.get(), file.c_str(), MLP_FILE_FORCE), MLP_OK);
    EXPECT_EQ(mlp_export(model.get(), file.c_str(), 0), MLP_OK);
  }
  EXPECT_EQ(outline(make<client::Model>(mlp_import, path("m.onnx").c_str()).get()),
            outline(model.get()));
  mlp_model* none = model.get();
  EXPECT_EQ(mlp_import(nullptr, &none), MLP_ERROR_ARGUMENT);
  EXPECT_EQ(none, nullptr);
}

}  // namespace
}  // namespace mlp::exchange
