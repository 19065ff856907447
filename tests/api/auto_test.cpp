// The defaults on noisy, clean and awkward data, and the optimizers for close fits.
#include <numeric>

#include "support/problem.hpp"

namespace {

using namespace support;

struct Split {
  Problem training, test;
};

// Normal inputs, and the target that `make` returns for a row, which it may change, and a noise.
template <class Make>
Split split_of(std::int64_t rows, std::int64_t inputs, const Make& make) {
  const auto part = [&](unsigned seed) {
    Problem problem(rows, inputs, 1, seed);
    const Numbers noise = random_numbers(rows, seed + 100);
    for (std::int64_t row = 0; row < rows; ++row)
      problem.y[row] = make(&problem.x[row * inputs], noise[row]);
    return problem;
  };
  return {part(1), part(2)};
}

double test_error(const Split& split, const Settings& settings = {}, const char* name = "rmse") {
  return metric(train(split.training.regression(), settings), split.test.regression(), name);
}

std::string option(const Model& model, const char* name) {
  return mlp_model_option(model.get(), name);
}

TEST(Auto, StaysNearTheNoiseOfNoisyRows) {
  const Split noisy =
      split_of(600, 12, [](const double* x, double noise) { return x[0] + 2 * noise; });
  EXPECT_LT(test_error(noisy), 2.12);
  EXPECT_LT(test_error(noisy, {{"effort", "0"}}), 2.2);
}

TEST(Auto, IsNoSurerOfNoisyLabelsThanTheyAllow) {
  Split split = split_of(600, 12, [](const double* x, double noise) { return x[0] + 1.7 * noise; });
  for (Problem* problem : {&split.training, &split.test}) {
    problem->outputs = 2;
    for (std::int64_t row = 0; row < problem->rows; ++row)
      problem->labels[row] = problem->y[row] > 0 ? 1 : 0;
  }
  // The true probabilities give 0.60, and a coin 0.69.
  EXPECT_LT(metric(train(split.training.classification(), {}), split.test.classification(), "loss"),
            0.64);
}

TEST(Auto, FitsCleanRowsClosely) {
  const Split clean = split_of(400, 2, [](double* x, double /*noise*/) {
    for (const int i : {0, 1}) x[i] = std::erf(x[i] / std::sqrt(2));
    return std::sin(3 * x[0]) * std::exp(x[1]);
  });
  const Model model = train(clean.training.regression(), {{"effort", "0.3"}});
  EXPECT_LT(metric(model, clean.test.regression(), "rmse"), 2e-3);
  EXPECT_EQ(option(model, "optimizer"), "soap");
  EXPECT_NE(std::string(mlp_model_trials(model.get())).find("optimizer=adamw"), std::string::npos);
}

TEST(RobustScaling, CopesWithAwkwardColumns) {
  const Settings quick{{"effort", "0"}};
  Split wild = split_of(500, 3, [](const double* x, double /*noise*/) { return x[0] - x[1]; });
  wild.training.x[15] = 999999;
  EXPECT_LT(test_error(wild, quick), 0.3);
  EXPECT_GT(test_error(wild, quick | Settings{{"scale", "standard"}}), 0.8);

  const Split decades = split_of(500, 2, [](double* x, double /*noise*/) {
    x[0] = std::pow(10, 8 * std::erf(x[0]));
    return x[0] * x[0];
  });
  EXPECT_LT(test_error(decades, quick, "median_relative_error"), 0.3);

  Split rounding = split_of(200, 2, [](double* x, double noise) {
    x[1] = noise > 0 ? 1 : 0.99999994;
    return x[0];
  });
  for (std::int64_t row = 0; row < 200; ++row) rounding.test.x[2 * row + 1] = 1.0001;
  EXPECT_LT(test_error(rounding, quick), 0.2);

  const Split plain = split_of(500, 3, [](const double* x, double /*noise*/) { return x[0]; });
  EXPECT_EQ(option(train(plain.training.regression(), quick), "scale"), "standard");
}

TEST(Auto, KeepsGivenOptionsAndChoosesTheRest) {
  const Problem problem(200, 4, 3);
  const Model model = train(problem.classification(), {{"hidden", "11"}, {"lr", "0.007"}});
  EXPECT_EQ(option(model, "hidden"), "11");
  EXPECT_EQ(option(model, "lr"), "0.007");
  EXPECT_EQ(option(model, "schedule"), "cosine");
  EXPECT_STRNE(mlp_model_trials(model.get()), "");
  for (const Settings& settings :
       {Settings{{"effort", "0"}}, Settings{{"recipe", "minibatch_sampled"}, {"epochs", "1"}},
        Settings{{"hidden", "5"},
                 {"optimizer", "adam"},
                 {"lr", "0.01"},
                 {"batch", "9"},
                 {"epochs", "2"}}})
    EXPECT_STREQ(mlp_model_trials(train(problem.classification(), settings).get()), "");
}

TEST(Auto, RepeatsOnAnyThreadsAndResumesAfterAStopInItsTrials) {
  const Problem problem(150, 4, 3);
  const Dataset data = problem.classification();
  const Model whole = train(data, {{"threads", "1"}});
  EXPECT_STREQ(mlp_model_trials(train(data, {{"threads", "3"}}).get()),
               mlp_model_trials(whole.get()));

  const auto model =
      make<Model>(mlp_model_create_for, data.get(), options({{"threads", "1"}}).get());
  const Trainer trainer = make_trainer(model);
  ok(mlp_trainer_on_progress(
      trainer.get(), [](void*, std::int64_t epoch, double, double) { return epoch == 0 ? 1 : 0; },
      nullptr));
  EXPECT_EQ(mlp_trainer_fit(trainer.get(), data.get(), nullptr), MLP_STOPPED);
  void* bytes = nullptr;
  std::size_t size = 0;
  ok(mlp_model_save_memory(model.get(), &bytes, &size));
  const Owner<void, mlp_free> saved(bytes);
  const auto loaded = make<Model>(mlp_model_load_memory, bytes, size);
  ok(mlp_trainer_resume(make_trainer(loaded).get(), data.get(), nullptr));
  EXPECT_EQ(parameters_of(loaded.get()), parameters_of(whole.get()));
}

TEST(Auto, LetsATrainedNetworkKeepWhatItKnows) {
  const Problem problem(1000, 6, 5);
  const Model model = train(problem.classification(), {{"effort", "0"}});
  const double before = metric(model, problem.classification(), "accuracy");
  Problem few = problem;
  few.rows = 30;
  ok(mlp_trainer_fit(make_trainer(model, {{"effort", "1"}}).get(), few.classification().get(),
                     nullptr));
  EXPECT_GT(metric(model, problem.classification(), "accuracy"), before - 0.01);

  Problem shifted = problem;
  for (double& value : shifted.x) value += 1000;
  ok(mlp_trainer_fit(make_trainer(model).get(), shifted.classification().get(), nullptr));
  EXPECT_GT(metric(model, shifted.classification(), "accuracy"), before - 0.02);
}

Split smooth_curve() {
  return split_of(150, 1, [](double* x, double /*noise*/) {
    x[0] = std::erf(x[0]);
    return std::sin(3 * x[0]);
  });
}

const Settings kSmall{{"hidden", "8,8"},
                      {"activation", "tanh"},
                      {"validation", "0"},
                      {"lr", "0.01"},
                      {"batch", "50"}};

TEST(Soap, BeatsAdamInTheSameSteps) {
  const Settings settings = kSmall | Settings{{"epochs", "400"}, {"schedule", "quadratic"}};
  for (const char* precision : {"float32", "float64"}) {
    EXPECT_LT(5 * test_error(smooth_curve(),
                             settings | Settings{{"optimizer", "soap"}, {"precision", precision}}),
              test_error(smooth_curve(), settings | Settings{{"optimizer", "adam"}}));
  }
}

TEST(LevenbergMarquardt, ReachesManyDigits) {
  const Settings settings =
      kSmall | Settings{{"optimizer", "lm"}, {"epochs", "150"}, {"precision", "float64"}};
  EXPECT_LT(test_error(smooth_curve(), settings), 1e-4);
  EXPECT_LT(
      test_error(smooth_curve(), settings | Settings{{"layer_norm", "true"}, {"residual", "1"}}),
      1e-4);

  Split few = smooth_curve();
  few.training.rows = 12;
  Numbers slopes(12);
  for (int row = 0; row < 12; ++row) {
    few.training.y[row] = std::sin(3 * (few.training.x[row] = row / 5.5 - 1));
    slopes[row] = row == 5 ? NAN : 3 * std::cos(3 * few.training.x[row]);
  }
  const Dataset data = few.training.regression();
  ok(mlp_dataset_set_derivatives(data.get(), MLP_FLOAT64, slopes.data(), 1, 1));
  const Model model = train(data, settings);
  EXPECT_LT(history(model).back(), 1e-7);
  EXPECT_LT(metric(model, few.test.regression(), "rmse"), 1e-4);
}

TEST(LevenbergMarquardt, RefusesWhatItCannotDo) {
  const Problem problem(30, 3, 2);
  mlp_model* model = nullptr;
  EXPECT_TRUE(fails(mlp_train(problem.regression().get(),
                              options({{"optimizer", "lm"}, {"hidden", "100,100"}}).get(), &model),
                    MLP_ERROR_LIMIT, "optimizer lm"));
  EXPECT_TRUE(
      fails(mlp_train(problem.classification().get(), options({{"optimizer", "lm"}}).get(), &model),
            MLP_ERROR_ARGUMENT, "mse"));
}

TEST(Lbfgs, TellsAMinimumFromTheEndOfFloat32) {
  const Settings settings = kSmall | Settings{{"optimizer", "lbfgs"}, {"epochs", "20000"}};
  const Split curve = smooth_curve();
  EXPECT_STREQ(
      mlp_model_stop_reason(
          train(curve.training.regression(), settings | Settings{{"hidden", "none"}}).get()),
      "no_improvement");
  const Model model = train(curve.training.regression(), settings);
  EXPECT_STREQ(mlp_model_stop_reason(model.get()), "precision_limit");
  const double stalled = history(model).back();
  ok(mlp_trainer_resume(make_trainer(model, {{"precision", "float64"}}).get(),
                        curve.training.regression().get(), nullptr));
  EXPECT_LT(history(model).back(), stalled / 10);
}

}  // namespace
