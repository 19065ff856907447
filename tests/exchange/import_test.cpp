#include <cmath>
#include <numeric>

#include "exchange/onnx/external_data.hpp"
#include "exchange/onnx/tracer.hpp"
#include "models.hpp"

namespace mlp::exchange {
namespace {

using support::read_file;
using support::Scratch;
using testing::DoubleNear;
using testing::ElementsAre;

// A Keras .h5 fixture with some of its JSON replaced by text that is no longer.
std::string edited(const Scratch& scratch, const std::string& from, std::string to) {
  std::string bytes = read_file(fixture("keras3_normalised.h5"));
  to.resize(from.size(), ' ');
  return scratch.write("edited.h5", bytes.replace(bytes.find(from), from.size(), to));
}

TEST(Import, PredictsAsTheSourceDid) {
  const std::map<std::string, std::string> tasks{
      {"torch_stack_script13.onnx", "regression"},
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
      {"torch_gated.onnx", "regression"},
      {"torch_siren.onnx", "regression"},
      {"torch_heads.onnx", "regression"},
      {"torch_input_skips.onnx", "regression"},
      {"torch_transformed.onnx", "regression"},
      {"torch_odd.onnx", "regression"},      // Celu with a negative alpha, among others
      {"keras3_graph.keras", "regression"},  // its configuration holds Infinity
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
    EXPECT_EQ(outline(imported("torch_stack_" + exporter + ".onnx").get()),
              "D:relu D:leaky_relu:0.2 D:elu:0.5 D:sigmoid D:tanh D:gelu D:gelu_tanh D:silu "
              "D:softplus D:softplus D:elu:1.6732632 D:elu:1 D:leaky_relu:0.25 D");
  }
}

TEST(Import, MakesNoMoreNodesThanTheSourceNeeds) {
  const std::map<std::string, std::string> outlines{
      {"torch_residual.onnx", "D N D:gelu D + D + A:mish N D"},
      {"torch_siren.onnx", "D:sine:30 D:sine:1 D"},
      {"torch_heads.onnx", "D:softsign D:clip:-0.2:0.3 D:softplus C"},
      {"torch_transformed.onnx", "D:tanh D"},
      {"sklearn_frame_tanh.onnx", "D:tanh D:tanh D"},
      {"keras2_skip.keras", "D:relu + D"}};
  for (const auto& [name, nodes] : outlines) EXPECT_EQ(outline(imported(name).get()), nodes);
}

TEST(Import, KeepsFloat64) {
  for (const std::string name : {"torch_residual.onnx", "sklearn_far_tanh.onnx"}) {
    const client::Model model = imported(name);
    const Recorded recorded(name, mlp_model_outputs(model.get()));
    EXPECT_THAT(predict(model.get(), recorded.cells), near(recorded.predictions, 1e-12));
  }
  EXPECT_STREQ(mlp_model_option(imported("torch_gated.onnx").get(), "precision"), "float32");
}

TEST(Import, MakesTransformsOfLogarithmsAndPowersAtEitherEnd) {
  const Network network = to_network(imported("torch_transformed.onnx").get());
  const std::vector<Transform> inputs{
      {MLP_TRANSFORM_LOG},        {MLP_TRANSFORM_LOG},   {MLP_TRANSFORM_POWER, 0.25, 0, 3},
      {MLP_TRANSFORM_LOG, 0, -1}, {MLP_TRANSFORM_ASINH}, {}};
  const std::vector<Transform> outputs{
      {MLP_TRANSFORM_LOG, 0, -1}, {MLP_TRANSFORM_POWER, 0.125}, {}};
  EXPECT_EQ(network.inputs.transforms, inputs);
  EXPECT_EQ(network.outputs.transforms, outputs);
}

TEST(Import, NamesSeveralOutputs) {
  EXPECT_THAT(to_network(imported("torch_heads.onnx").get()).targets,
              ElementsAre("mean_1", "mean_2", "spread"));
  EXPECT_THAT(to_network(imported("keras3_graph.keras").get()).targets,
              ElementsAre("flux_1", "flux_2", "rate"));
}

TEST(Import, KeepsHubersDeltaInTheTargetsUnits) {
  const Scratch scratch;
  const std::string path =
      edited(scratch,
             R"({"loss": "mae", "loss_weights": null, "metrics": null, "weighted_metrics": null,)",
             R"({"loss": {"class_name": "Huber", "config": {"delta": 5, "other": NaN}},)");
  const Network network = to_network(import_model(path, {}).model.get());
  EXPECT_EQ(network.loss, "huber");
  EXPECT_DOUBLE_EQ(network.huber_delta, 5 / 2.5);  // the outputs' scales are 2 and 3
}

TEST(Import, KeepsNamesAndScaling) {
  EXPECT_THAT(to_network(imported("sklearn_multiclass_tanh.onnx").get()).classes,
              ElementsAre("blue", "green", "red"));
  EXPECT_THAT(to_network(imported("sklearn_binary_tanh.onnx").get()).classes,
              ElementsAre("2", "4"));
  EXPECT_NEAR(to_network(imported("sklearn_far_tanh.onnx").get()).inputs.offset[0], 1e9, 9);
  EXPECT_STREQ(mlp_model_option(imported("keras3_normalised.keras").get(), "loss"), "mae");

  const std::vector<Column> columns = to_network(imported("sklearn_frame_tanh.onnx").get()).columns;
  ASSERT_EQ(columns.size(), 4);
  EXPECT_EQ(columns[1].name, "colour");
  EXPECT_THAT(columns[1].categories, ElementsAre("blue", "green", "red"));
  EXPECT_EQ(columns[3].name, "mass");
  EXPECT_THAT(columns[3].fill, testing::Optional(DoubleNear(5, 1)));
}

TEST(Import, TrainsOnFromTheSameFunction) {
  for (const std::string name : {"torch_stack_dynamo20.onnx", "sklearn_frame_tanh.onnx",
                                 "torch_residual.onnx", "torch_gated.onnx"}) {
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
    const auto options = client::options({{"epochs", "100"}, {"validation", "0"}, {"lr", "0.01"}});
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

      {"torch_refused_convolution.onnx", "the Conv node"},
      {"torch_refused_logarithm.onnx", "the Log node"},
      {"torch_refused_softmax.onnx", "no softmax before the last layer"},
      {"torch_refused_batch_softmax.onnx", "axis 0"},
      {"torch_refused_per_step.onnx", "along one axis"}};
  for (const auto& [name, reason] : reasons) EXPECT_TRUE(refused(fixture(name), reason));
  for (const std::string keras : {"keras2_refused_", "keras3_refused_"}) {
    EXPECT_TRUE(refused(fixture(keras + "convolution.keras"), "the Conv1D layer"));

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
                           "torch_normalised_script13.onnx", "torch_odd.onnx",
                           "torch_input_skips.onnx", "keras3_normalised.keras"}) {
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

  EXPECT_THROW(Tracer(13).input("x", {1, Index{1} << 40}), client::Error);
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

// The outline of what `function` makes of the result of a dense layer.
template <class Body>
std::string traced(Body function) {
  Tracer tracer(13);
  const Ref matrix = tracer.constant({{2, 2}, Floats{1, 2, 3, 4}});
  const Ref x = tracer.run("MatMul", {tracer.input("x", {Port::kFree, 2}), matrix});
  const auto op = [&](const std::string& name, Ref first,
                      std::variant<Ref, double> second = nullptr) {
    const double* number = std::get_if<double>(&second);
    return tracer.run({name,
                       {first, number ? tracer.number(*number) : std::get<Ref>(second)},
                       {{"axes", integer(1)}}});
  };
  try {
    const Ref y = tracer.run("MatMul", {function(op, x), matrix});
    Network network = std::move(tracer).finish({{"y", y}});
    network.task = "regression";
    return outline(to_model(network).get());
  } catch (const client::Error&) {
    return "refused";
  }
}

TEST(Curves, TakeNoNearMissForAnActivation) {
  const auto gelu = [](double slope, double one) {
    return traced([&](auto op, Ref x) {
      return op("Mul", x, op("Add", op("Erf", op("Mul", x, slope)), one));
    });
  };
  EXPECT_EQ(gelu(std::sqrt(0.5), 1), "D:gelu D");
  EXPECT_EQ(gelu(-3, 1), "D:gelu D");
  EXPECT_EQ(gelu(std::sqrt(0.5), 1.00001), "refused");
  EXPECT_EQ(
      traced([](auto op, Ref x) { return op("Div", x, op("Add", op("Exp", op("Neg", x)), 1.0)); }),
      "D:silu D");
  EXPECT_EQ(traced([](auto op, Ref x) { return op("Mul", x, op("Sigmoid", op("Add", x, 0.001))); }),
            "D F A:sigmoid * D");
  const auto norm = [](double inside, double outside) {
    return traced([&](auto op, Ref x) {
      const Ref centred = op("Sub", x, op("ReduceMean", x));
      const Ref variance = op("ReduceMean", op("Mul", centred, centred));
      return op("Div", centred, op("Add", op("Sqrt", op("Add", variance, inside)), outside));
    });
  };
  EXPECT_EQ(norm(1e-12, 0), "D N D");
  EXPECT_EQ(norm(0, 1e-5), "refused");
}

// Any graph of maps, layers, activations, sums and selections, against the same steps done one by
// one.
TEST(Draft, FoldsRandomStepsWithoutChangingTheResult) {
  std::mt19937 random(2);
  const auto numbers = [&](Index count) {
    Numbers values(count);
    for (double& value : values) value = std::uniform_real_distribution(-1.0, 1.0)(random);
    return values;
  };
  for (int trial = 0; trial < 500; ++trial) {
    Tracer tracer(13);
    std::vector<std::pair<Ref, Numbers>> values{{tracer.input("x", {Port::kFree, 2}), numbers(2)}};
    for (int step = 0; step < 8; ++step) {
      auto [x, y] = values.back();
      const auto& [other, z] = values[random() % values.size()];
      const auto kind = step == 3 ? 0 : random() % 7;
      Numbers w = numbers(4);
      if (kind == 0) {
        x = tracer.run("MatMul", {x, tracer.constant({{2, 2}, w})});
        y = {w[0] * y[0] + w[2] * y[1], w[1] * y[0] + w[3] * y[1]};
      } else if (kind == 1) {
        x = tracer.run("Tanh", {x});
        y = {std::tanh(y[0]), std::tanh(y[1])};
      } else if (kind <= 3) {
        const Numbers gain =
            kind == 2 ? Numbers{1, 1} : Numbers{w[2], random() % 4 == 0 ? 0 : w[3]};
        x = tracer.map(x, scalar(w[0]), list(gain), scalar(w[1]));
        y = {(y[0] - w[0]) * gain[0] + w[1], (y[1] - w[0]) * gain[1] + w[1]};
      } else if (kind <= 5) {
        x = tracer.run(kind == 4 ? "Sub" : "Mul", {x, other});
        y = kind == 4 ? Numbers{y[0] - z[0], y[1] - z[1]} : Numbers{y[0] * z[0], y[1] * z[1]};
      } else {
        const Ref both = tracer.run("Concat", {x, other});
        x = tracer.run("ArrayFeatureExtractor", {both, tracer.constant(list(Integers{3, 0}))});
        y = {z[1], y[0]};
      }
      values.emplace_back(x, y);
    }
    const Ref output = tracer.run("Add", {values.back().first, values[4].first});
    const Numbers expected{values.back().second[0] + values[4].second[0],
                           values.back().second[1] + values[4].second[1]};
    Network network = std::move(tracer).finish({{"y", trial % 2 == 0 ? output : values[4].first}});
    network.task = "regression";
    ASSERT_THAT(predict(to_model(network).get(), values[0].second),
                near(trial % 2 == 0 ? expected : values[4].second, 1e-9))
        << trial;
  }
}

// Box-Cox would drown these powers in the 1 that it adds.
TEST(Draft, KeepsTheDigitsOfTinyPowers) {
  Tracer tracer(13);
  const auto with = [&](const char* op, Ref x, double value) {
    return tracer.run(op, {x, tracer.number(value)});
  };
  const Ref scaled = with("Mul", with("Pow", tracer.input("x", {Port::kFree, 1}), -1), 1e19);
  const Ref y = tracer.run("MatMul", {scaled, tracer.constant({{1, 1}, Doubles{3}})});
  const Ref cube = with("Pow", with("Mul", y, 1e-20), 3);
  Network network = std::move(tracer).finish({{"y", cube}});
  network.task = "regression";
  EXPECT_NEAR(predict(to_model(network).get(), {2e19})[0] * 1e60, 1.5 * 1.5 * 1.5, 1e-12);
}

}  // namespace
}  // namespace mlp::exchange
