#include <cmath>
#include <numeric>

#include "exchange/chain.hpp"
#include "exchange/external_data.hpp"
#include "exchange/formula.hpp"
#include "models.hpp"

namespace mlp::exchange {
namespace {

using support::read_file;
using support::Scratch;
using testing::DoubleNear;
using testing::ElementsAre;

Texts activations(const mlp_model* model) {
  Texts names;
  for (const DenseLayer& layer : to_network(model).layers) names.push_back(layer.activation);
  return names;
}

TEST(Import, PredictsAsTheSourceDid) {
  const std::map<std::string, std::string> tasks{{"torch_stack_script13.onnx", "regression"},
                                                 {"torch_stack_dynamo18.onnx", "regression"},
                                                 {"torch_stack_dynamo20.onnx", "regression"},
                                                 {"torch_normalised_script13.onnx", "regression"},
                                                 {"torch_normalised_dynamo18.onnx", "regression"},
                                                 {"torch_external.onnx", "regression"},
                                                 {"sklearn_multiclass_tanh.onnx", "multiclass"},
                                                 {"sklearn_binary_tanh.onnx", "binary"},
                                                 {"sklearn_multilabel_tanh.onnx", "multilabel"},
                                                 {"sklearn_far_tanh.onnx", "regression"},
                                                 {"sklearn_frame_tanh.onnx", "regression"},
                                                 {"keras2_stack.keras", "multiclass"},
                                                 {"keras3_stack.keras", "multiclass"},
                                                 {"keras2_normalised.h5", "regression"},
                                                 {"keras2_normalised.keras", "regression"},
                                                 {"keras3_normalised.h5", "regression"},
                                                 {"keras3_normalised.keras", "regression"},
                                                 {"exported.onnx", "regression"}};
  for (const auto& [name, task] : tasks) {
    SCOPED_TRACE(name);
    const client::Model model = imported(name);
    const Recorded recorded(name, mlp_model_outputs(model.get()));
    EXPECT_EQ(mlp_model_option(model.get(), "task"), task);
    EXPECT_THAT(predict(model.get(), recorded.cells), near(recorded.predictions));
  }
}

TEST(Import, RecognisesActivationsHoweverTheyAreSpelt) {
  for (const std::string exporter : {"script13", "dynamo18", "dynamo20"}) {
    EXPECT_THAT(activations(imported("torch_stack_" + exporter + ".onnx").get()),
                ElementsAre("relu", "leaky_relu:0.2", "elu:0.5", "sigmoid", "tanh", "gelu",
                            "gelu_tanh", "silu", "softplus", "softplus", "elu:1.6732632", "elu",
                            "leaky_relu:0.25", "identity"));
  }
}

TEST(Import, KeepsNamesAndScaling) {
  EXPECT_THAT(to_network(imported("sklearn_multiclass_tanh.onnx").get()).classes,
              ElementsAre("blue", "green", "red"));
  EXPECT_THAT(to_network(imported("sklearn_binary_tanh.onnx").get()).classes,
              ElementsAre("2", "4"));
  EXPECT_NEAR(to_network(imported("sklearn_far_tanh.onnx").get()).input_scaling.offset[0], 1e9, 9);
  EXPECT_STREQ(mlp_model_option(imported("keras3_normalised.keras").get(), "loss"), "mae");

  const std::vector<Column> columns = to_network(imported("sklearn_frame_tanh.onnx").get()).columns;
  ASSERT_EQ(columns.size(), 4);
  EXPECT_EQ(columns[1].name, "colour");
  EXPECT_THAT(columns[1].categories, ElementsAre("blue", "green", "red"));
  EXPECT_EQ(columns[3].name, "mass");
  EXPECT_THAT(columns[3].fill, testing::Optional(DoubleNear(5, 1)));
}

TEST(Import, TrainsOnFromTheSameFunction) {
  for (const std::string name : {"torch_stack_dynamo20.onnx", "sklearn_frame_tanh.onnx"}) {
    const client::Model model = imported(name);
    const Index outputs = mlp_model_outputs(model.get());
    const Recorded recorded(name, outputs);
    const Index rows = std::ssize(recorded.predictions) / outputs;
    const Index columns = std::ssize(recorded.cells) / rows;
    Numbers targets = recorded.predictions;
    for (double& target : targets) target += 0.5;
    const auto data = make<client::Dataset>(mlp_dataset_create, MLP_FLOAT64, rows,
                                            recorded.cells.data(), columns, columns);
    check(mlp_dataset_set_targets(data.get(), MLP_FLOAT64, targets.data(), outputs, outputs));
    check(mlp_dataset_set_schema(data.get(), mlp_model_schema(model.get())));
    const auto options = client::options({{"epochs", "100"}, {"validation", "0"}});
    const auto trainer = make<client::Trainer>(mlp_trainer_create, model.get(), options.get());
    check(mlp_trainer_fit(trainer.get(), data.get(), nullptr));
    Numbers loss(mlp_model_epochs(model.get()));
    check(mlp_model_get_history(model.get(), "loss", loss.data(), std::ssize(loss)));
    // A scaling or a fill value fitted anew would change the first loss.
    EXPECT_NEAR(loss.front(), 0.25, 1e-4) << name;
    EXPECT_LT(loss.back(), 0.1) << name;
  }
}

TEST(Import, ClassifiesWhenTold) {
  const std::string name = "torch_stack_dynamo20.onnx";
  const Recorded recorded(name, 3);
  EXPECT_TRUE(import_model(fixture(name), {}).task_is_guessed);
  const client::Model logits = imported(name, {.task = "classification"});
  EXPECT_EQ(mlp_model_classes(logits.get()), 3);
  EXPECT_THAT(predict(logits.get(), recorded.cells), near(recorded.predictions));

  Numbers softmax = recorded.predictions;
  for (double& value : softmax) value = std::exp(value);
  for (auto row = softmax.begin(); row != softmax.end(); row += 3) {
    const double total = std::accumulate(row, row + 3, 0.0);
    std::for_each(row, row + 3, [&](double& value) { value /= total; });
  }
  EXPECT_THAT(predict(imported(name, {.probabilities = true}).get(), recorded.cells),
              near(softmax));
  EXPECT_TRUE(
      refused(fixture(name), "gives 2 names, but the model needs 3", {.classes = {"a", "b"}}));

  // The output's scaling moves into the weights, since a classifier has none.
  const Recorded scaled("torch_normalised_script13.onnx", 1);
  const client::Model binary =
      imported("torch_normalised_script13.onnx", {.classes = {"no", "yes"}});
  EXPECT_STREQ(mlp_model_option(binary.get(), "task"), "binary");
  EXPECT_THAT(predict(binary.get(), scaled.cells), near(scaled.predictions));
}

TEST(Import, GivesProbabilitiesForTheirLogsOnlyWhenAsked) {
  const std::string name = "torch_log_softmax.onnx";
  EXPECT_TRUE(refused(fixture(name), "--probabilities"));
  const Recorded recorded(name, 3);
  EXPECT_THAT(predict(imported(name, {.probabilities = true}).get(), recorded.cells),
              near(recorded.predictions));
}

TEST(Import, RefusesByName) {
  const std::map<std::string, std::string> reasons{
      {"torch_refused_skip.onnx", "skip connection"},
      {"torch_refused_convolution.onnx", "the Conv node"},
      {"torch_refused_mish.onnx", "Softplus, Tanh, Mul"},
      {"torch_refused_relu6.onnx", "the Clip node"},
      {"torch_refused_softmax.onnx", "no softmax before the last layer"},
      {"torch_refused_batch_softmax.onnx", "axis 0"},
      {"torch_refused_per_step.onnx", "along one axis"}};
  for (const auto& [name, reason] : reasons) EXPECT_TRUE(refused(fixture(name), reason));
  for (const std::string keras : {"keras2_refused_", "keras3_refused_"}) {
    EXPECT_TRUE(refused(fixture(keras + "skip.keras"), "skip connection"));
    EXPECT_TRUE(refused(fixture(keras + "convolution.keras"), "the Conv1D layer"));
    EXPECT_TRUE(refused(fixture(keras + "capped.keras"), "max_value"));
    EXPECT_TRUE(refused(fixture(keras + "sampling.keras"), "training=True"));
  }
  EXPECT_TRUE(refused(support::source_path("tests/fixtures/minibatch.h5"), "no model_config"));
}

TEST(Import, RefusesEveryTruncation) {
  const Scratch scratch;
  for (const auto& [name, step] : {std::pair{"exported.onnx", 1},
                                   {"sklearn_frame_tanh.onnx", 7},
                                   {"keras3_stack.keras", 41},
                                   {"keras2_normalised.h5", 997}}) {
    const std::string path = scratch.write(name, read_file(fixture(name)));
    for (auto size = static_cast<Index>(std::filesystem::file_size(path)); (size -= step) >= 0;) {
      std::filesystem::resize_file(path, size);
      ASSERT_TRUE(refused(path, "truncated")) << name << size;
    }
  }
}

TEST(Import, AnswersDamageWithAnErrorOrAModel) {
  const Scratch scratch;
  std::mt19937 random(1);
  for (const char* name : {"exported.onnx", "sklearn_frame_tanh.onnx", "sklearn_binary_tanh.onnx",
                           "torch_normalised_script13.onnx", "keras3_normalised.keras"}) {
    int errors = 0;
    for (int trial = 0; trial < 200; ++trial) {
      std::string bytes = read_file(fixture(name));
      char& byte = bytes[random() % bytes.size()];
      byte = static_cast<char>(byte ^ 1 << random() % 8);
      errors += refused(scratch.write(name + std::to_string(trial), bytes), "") ? 1 : 0;
    }
    EXPECT_GT(errors, 20) << name;
  }
}

TEST(Import, RefusesWhatIsTooLarge) {
  const Scratch scratch;
  std::filesystem::resize_file(scratch.write("huge.onnx", ""), std::uintmax_t{3} << 30);
  EXPECT_TRUE(refused(scratch.path("huge.onnx"), "limit of 2 GiB"));

  std::string archive = read_file(fixture("keras3_stack.keras"));
  constexpr std::size_t kSizeBeforeName = 22;  // in the archive's directory
  archive.replace(archive.rfind("model.weights.h5") - kSizeBeforeName, 4, "\xf0\xff\xff\xff");
  EXPECT_TRUE(refused(scratch.write("huge.keras", archive), "past the limit"));

  Chain wide(5000);
  EXPECT_THROW(wide.activate("relu"), client::Error);
}

TEST(Import, ReadsExternalDataFromTheModelsFolderOnly) {
  const Scratch scratch;
  const std::string usual = "torch_external.onnx.data";
  const std::string data = read_file(fixture(usual));
  std::filesystem::create_directories(scratch.path("in/below"));
  // Slashes pad the location, so that the model's other bytes stay in place.
  const auto model_with = [&](std::string location) {
    location.insert(location.rfind('/'), usual.size() - location.size(), '/');
    std::string bytes = read_file(fixture("torch_external.onnx"));
    for (std::size_t at = 0; (at = bytes.find(usual, at)) != std::string::npos;) {
      bytes.replace(at, usual.size(), location);
    }
    return scratch.write("in/model.onnx", bytes);
  };
  scratch.write("in/below/w", data);
  EXPECT_THAT(import_model(model_with("below/w"), {}).data_files,
              ElementsAre(testing::EndsWith("in/below/w")));

  scratch.write("w", data);
  scratch.write("inner", data);
  std::filesystem::create_symlink("../w", scratch.path("in/link"));
  std::filesystem::create_directory_symlink("..", scratch.path("in/up"));
  for (const char* location : {"../w", "../inner", "below/../../w", "./link", "up/w"}) {
    EXPECT_TRUE(refused(model_with(location), "outside the model's folder")) << location;
  }
  EXPECT_THROW(ExternalData(scratch.path("in/model.onnx"))
                   .read<Floats>({{"location", scratch.path("w")}}, 1),
               client::Error);
  EXPECT_TRUE(refused(model_with("./absent"), "missing"));
  scratch.write("in/short", data.substr(0, data.size() - 1));
  EXPECT_TRUE(refused(model_with("./short"), "truncated"));
}

TEST(Formula, TakesNoNearMissForAnActivation) {
  const Formula x = Formula::variable();
  const auto gelu = [&](double slope, double one) {
    return x * ((x * slope).inside("Erf") + Formula(one)) * 0.5;
  };
  EXPECT_EQ(gelu(std::sqrt(0.5), 1).as_activation()->before, 1);
  EXPECT_NEAR(gelu(0.707, 1).as_activation()->before, 0.707 / std::sqrt(0.5), 1e-12);
  EXPECT_FALSE(gelu(std::sqrt(0.5), 1.00001).as_activation());
  EXPECT_FALSE((x * (x + Formula(0.001)).inside("Sigmoid")).as_activation());
  EXPECT_FALSE((x + x.inside("Softplus")).as_activation());
}

// Any order of maps, layers and activations, against the same steps done one by one.
TEST(Chain, FoldsRandomStepsWithoutChangingTheResult) {
  std::mt19937 random(2);
  const auto number = [&] { return std::uniform_real_distribution(-1.0, 1.0)(random); };
  for (int trial = 0; trial < 300; ++trial) {
    const Numbers x{number(), number()};
    Numbers y = x;
    Chain chain(2);
    for (int step = 0; step < 7; ++step) {
      const auto kind = step == 3 ? 0 : random() % 4;
      if (kind == 0) {
        const Numbers numbers{number(), number(), number(), number(), number(), number()};
        const Floats w(numbers.begin(), numbers.end());
        const bool biased = random() % 2 == 0;
        chain.dense({w.begin(), w.begin() + 4}, 2, {w.begin() + (biased ? 4 : 6), w.end()});
        y = {w[0] * y[0] + w[1] * y[1] + (biased ? w[4] : 0),
             w[2] * y[0] + w[3] * y[1] + (biased ? w[5] : 0)};
      } else if (kind == 1) {
        chain.activate("tanh");
        y = {std::tanh(y[0]), std::tanh(y[1])};
      } else {
        std::vector<UnitMap> maps;
        for (double& value : y) {
          const double gain = kind == 2 ? 1 : random() % 5 == 0 ? 0 : number();
          maps.push_back({number(), gain, number()});
          value = (value - maps.back().centre) * gain + maps.back().shift;
        }
        chain.map(maps);
      }
    }
    Network network = std::move(chain).finish();
    network.task = "regression";
    ASSERT_THAT(predict(to_model(network).get(), x), near(y)) << trial;
  }
}

}  // namespace
}  // namespace mlp::exchange
