// Bad calls give a status and a message that names the cause, and change nothing.
#include "support/problem.hpp"

namespace {

using namespace support;

class Errors : public testing::Test {
 protected:
  // The status of a fit, after checking that a failure left the weights alone.
  mlp_status fit(const Dataset& data) {
    const Numbers before = parameters_of(model.get());
    const mlp_status status = mlp_trainer_fit(trainer.get(), data.get(), nullptr);
    EXPECT_EQ(parameters_of(model.get()), before);
    return status;
  }

  Problem problem{20, 4, 3};
  Model model = make_model(4, 3, {{"task", "multiclass"}, {"validation", "0.5"}});
  Trainer trainer = make_trainer(model);
  std::vector<float> floats = std::vector<float>(100);
  float* x = floats.data();
  mlp_model* new_model = nullptr;
  mlp_dataset* new_dataset = nullptr;
};

TEST_F(Errors, NullPointers) {
  const auto null = [](mlp_status status, const std::string& name) {
    return fails(status, MLP_ERROR_ARGUMENT, name + " is a null pointer");
  };
  EXPECT_TRUE(null(mlp_predict(nullptr, 1, x, 4, x, 3), "model"));
  EXPECT_TRUE(null(mlp_predict(model.get(), 1, nullptr, 4, x, 3), "x"));
  EXPECT_TRUE(null(mlp_predict(model.get(), 1, x, 4, nullptr, 3), "y"));
  EXPECT_TRUE(null(mlp_predict_classes(model.get(), 1, x, 4, nullptr), "classes"));
  EXPECT_TRUE(null(mlp_jacobian(model.get(), 1, x, 4, x, 3, nullptr), "jacobian"));
  EXPECT_TRUE(null(mlp_vjp(model.get(), 1, x, 4, nullptr, x, 3, x), "v"));
  EXPECT_TRUE(null(mlp_dataset_create(MLP_FLOAT32, 1, nullptr, 4, 4, &new_dataset), "x"));
  EXPECT_TRUE(null(mlp_dataset_set_labels(problem.features().get(), nullptr, 3), "labels"));
  EXPECT_TRUE(null(mlp_model_create(4, 3, nullptr, nullptr), "handle"));
  EXPECT_TRUE(null(mlp_train(nullptr, nullptr, &new_model), "dataset"));
  EXPECT_TRUE(null(mlp_trainer_fit(nullptr, nullptr, nullptr), "trainer"));
  EXPECT_TRUE(null(mlp_options_set(options({}).get(), "lr", nullptr), "value"));
  EXPECT_EQ(mlp_model_inputs(nullptr), -1);
  EXPECT_EQ(mlp_model_layer_activation(model.get(), 9), nullptr);
}

TEST_F(Errors, ZeroAndOverflowingSizes) {
  EXPECT_TRUE(
      fails(mlp_model_create(0, 3, nullptr, &new_model), MLP_ERROR_ARGUMENT, "at least 1, not 0"));
  EXPECT_TRUE(fails(mlp_model_create(INT64_MAX, 3, nullptr, &new_model), MLP_ERROR_LIMIT,
                    "past the limit"));
  EXPECT_TRUE(
      fails(mlp_model_create(4, 3, options({{"hidden", "1000000,1000000"}}).get(), &new_model),
            MLP_ERROR_LIMIT, "parameters"));
  EXPECT_TRUE(
      fails(mlp_predict(model.get(), -1, x, 4, x, 3), MLP_ERROR_ARGUMENT, "number of rows"));
  EXPECT_TRUE(
      fails(mlp_predict(model.get(), INT64_MAX, x, 4, x, 3), MLP_ERROR_LIMIT, "number of rows"));
  EXPECT_TRUE(fails(mlp_dataset_create(MLP_FLOAT32, 2, x, 4, 3, &new_dataset), MLP_ERROR_ARGUMENT,
                    "stride"));
  EXPECT_TRUE(fails(mlp_dataset_create(MLP_FLOAT32, 2, x, 4, INT64_MAX, &new_dataset),
                    MLP_ERROR_LIMIT, "stride"));
  EXPECT_TRUE(fails(fit(Problem(0, 4, 3).classification()), MLP_ERROR_DATA, "no training rows"));
  EXPECT_EQ(mlp_alloc(SIZE_MAX - 8), nullptr);
}

TEST_F(Errors, WrongCounts) {
  EXPECT_TRUE(fails(mlp_predict(model.get(), 1, x, 5, x, 3), MLP_ERROR_ARGUMENT,
                    "5 inputs, but the model has 4"));
  EXPECT_TRUE(fails(mlp_predict(model.get(), 1, x, 4, x, 2), MLP_ERROR_ARGUMENT,
                    "2 outputs, but the model has 3"));
  EXPECT_TRUE(fails(fit(Problem(9, 5, 3).classification()), MLP_ERROR_DATA,
                    "5 feature columns, but the model has 4"));
  EXPECT_TRUE(fails(fit(problem.features()), MLP_ERROR_DATA, "neither labels nor targets"));
}

TEST_F(Errors, LabelsOutOfRange) {
  for (const int label : {3, -1}) {
    problem.labels[7] = label;
    EXPECT_TRUE(fails(fit(problem.classification()), MLP_ERROR_DATA,
                      "label of row 7 is " + std::to_string(label)));
    EXPECT_TRUE(fails(mlp_trainer_step(trainer.get(), problem.classification().get(), nullptr),
                      MLP_ERROR_DATA, "label of row 7"));
  }
}

TEST_F(Errors, ValuesThatAreNotFinite) {
  const Numbers before = parameters_of(model.get());
  for (std::int64_t row = 0; row < 20; ++row) {  // whether it is held out or not
    Problem bad = problem;
    bad.x[4 * row + 2] = row % 2 == 0 ? NAN : -INFINITY;
    const std::string place =
        "column 2 of row " + std::to_string(row) + (row % 2 == 0 ? " is NaN" : " is infinite");
    EXPECT_TRUE(fails(fit(bad.classification()), MLP_ERROR_DATA, place));
    EXPECT_TRUE(fails(mlp_trainer_step(trainer.get(), bad.classification().get(), nullptr),
                      MLP_ERROR_DATA, place));
  }
  EXPECT_EQ(parameters_of(model.get()), before);

  const Dataset weighted = problem.classification();
  floats[5] = -1;
  ok(mlp_dataset_set_weights(weighted.get(), MLP_FLOAT32, x));
  EXPECT_TRUE(fails(fit(weighted), MLP_ERROR_DATA, "weight of row 5"));
  problem.y[10] = NAN;
  EXPECT_TRUE(fails(mlp_train(problem.regression().get(), nullptr, &new_model), MLP_ERROR_DATA,
                    "target 1 of row 3 is NaN"));
  EXPECT_EQ(new_model, nullptr);
}

TEST_F(Errors, Options) {
  const auto set = [](const char* name, const char* value) {
    return mlp_options_set(options({}).get(), name, value);
  };
  EXPECT_TRUE(fails(set("speed", "1"), MLP_ERROR_ARGUMENT, "unknown option"));
  EXPECT_TRUE(fails(set("lr", "0"), MLP_ERROR_ARGUMENT, "option lr: must be above 0"));
  EXPECT_TRUE(fails(set("lr", "1,5"), MLP_ERROR_ARGUMENT, "not a finite number"));
  EXPECT_TRUE(fails(set("hidden", "8,,8"), MLP_ERROR_ARGUMENT, "not a whole number"));
  EXPECT_TRUE(fails(set("optimizer", "adagrad"), MLP_ERROR_ARGUMENT, "sgd, rmsprop, adam"));
  EXPECT_EQ(set("Output-Activation", " Leaky-ReLU:0.2"), MLP_OK);

  for (const auto& [settings, words] :
       {std::pair<Settings, const char*>{{{"hidden", "7"}}, "hidden cannot become 7"},
        {{{"loss", "poisson"}}, "does not suit the task"},
        {{{"momentum", "0.9"}}, "momentum is for"},
        {{{"class_weights", "1,2"}}, "2 class_weights for 3 classes"}}) {
    mlp_trainer* refused = nullptr;
    EXPECT_TRUE(fails(mlp_trainer_create(model.get(), options(settings).get(), &refused),
                      MLP_ERROR_ARGUMENT, words));
  }
}

}  // namespace
