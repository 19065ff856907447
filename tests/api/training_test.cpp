#include <bit>

#include "support/problem.hpp"
#include "support/scratch.hpp"

namespace {

using namespace support;

// Settings under which nothing but the test's own choices has an effect.
const Settings kPlain{{"hidden", "24"},  {"optimizer", "adam"},    {"validation", "0"},
                      {"patience", "0"}, {"schedule", "constant"}, {"dropout", "0"},
                      {"l2", "0"},       {"epochs", "5"},          {"batch", "16"},
                      {"effort", "0"}};

struct Scaling {
  Numbers offset, scale;

  Scaling(const Model& model, mlp_side side, std::int64_t count) : offset(count), scale(count) {
    ok(mlp_model_get_scaling(model.get(), side, offset.data(), scale.data(), count));
  }
};

TEST(Training, LearnsEachTaskWithTheDefaults) {
  const Problem seen(1500, 5, 3, 1);
  const Problem unseen(300, 5, 3, 2);
  EXPECT_GT(metric(train(seen.classification(), {}), unseen.classification(), "accuracy"), 0.88);
  EXPECT_GT(metric(train(seen.regression(), {}), unseen.regression(), "r2"), 0.95);

  Problem signs = seen;
  for (double& target : signs.y) target = target > 0 ? 1 : 0;
  const Model multilabel = train(signs.regression(), {{"task", "multilabel"}});
  EXPECT_GT(metric(multilabel, signs.regression(), "f1"), 0.95);

  const Problem two(500, 5, 2);
  const Model binary = train(two.classification(), {{"task", "binary"}});
  EXPECT_EQ(mlp_model_outputs(binary.get()), 1);
  EXPECT_GT(metric(binary, two.classification(), "accuracy"), 0.9);
}

TEST(Training, ASetTooSmallToSplitStillTrains) {
  Problem problem(2, 3, 2);
  problem.labels = {0, 1};
  EXPECT_EQ(metric(train(problem.classification(), {}), problem.classification(), "accuracy"), 1);
  EXPECT_GT(mlp_model_epochs(train(problem.classification(), {{"validation", "0.5"}}).get()), 0);
  EXPECT_GT(mlp_model_epochs(train(Problem(1, 3, 2).regression(), {}).get()), 0);
}

TEST(Training, LearnsXorWithTheDefaults) {
  Problem problem(4, 2, 2);
  problem.x = {0, 0, 0, 1, 1, 0, 1, 1};
  problem.labels = {0, 1, 1, 0};
  EXPECT_LT(metric(train(problem.classification(), {}), problem.classification(), "loss"), 0.1);
}

TEST(Training, FitsASmoothCurveCloselyWithTheDefaults) {
  Problem wave(200, 1, 1);
  for (int row = 0; row < 200; ++row) wave.y[row] = std::sin(wave.x[row] = row * 0.04);
  EXPECT_LT(metric(train(wave.regression(), {}), wave.regression(), "rmse"), 0.06);
  EXPECT_LT(metric(train(wave.regression(), {{"epochs", "2000"}}), wave.regression(), "rmse"),
            0.03);
}

TEST(Training, RowsOfWeightZeroPlayNoPart) {
  Problem masked(201, 3, 1);
  masked.x.back() = masked.y.back() = -1e20;
  Numbers weights(201, 1);
  weights.back() = 0;
  const Dataset weighted = masked.regression();
  ok(mlp_dataset_set_weights(weighted.get(), MLP_FLOAT64, weights.data()));
  Problem rest = masked;
  rest.rows = 200;
  const Settings settings = kPlain | Settings{{"validation", "0.2"}};
  EXPECT_EQ(history(train(weighted, settings)), history(train(rest.regression(), settings)));
}

TEST(Training, TheSameSeedAndThreadsGiveTheSameBits) {
  const Problem problem(600, 100, 4);
  for (const char* threads : {"1", "2", "3", "16"}) {
    const Settings settings{{"hidden", "300,40"},
                            {"epochs", "2"},
                            {"batch", "200"},
                            {"dropout", "0.1"},
                            {"threads", threads}};
    const Numbers first = parameters_of(train(problem.classification(), settings).get());
    EXPECT_EQ(parameters_of(train(problem.classification(), settings).get()), first);
    EXPECT_NE(
        parameters_of(train(problem.classification(), settings | Settings{{"seed", "1"}}).get()),
        first);
  }
}

TEST(Training, ReportedLossesAreMeansOverSamplesAtAnyBatchSize) {
  const Problem problem(101, 5, 3);
  for (const char* batch : {"1", "7", "100", "101", "5000"}) {
    const Model model = train(problem.classification(), kPlain | Settings{{"optimizer", "sgd"},
                                                                          {"lr", "1e-12"},
                                                                          {"scale", "none"},
                                                                          {"batch", batch},
                                                                          {"epochs", "1"}});
    EXPECT_NEAR(history(model)[0], Reference(model.get()).loss(problem.x, problem.one_hot()), 1e-5)
        << batch;
  }
}

TEST(Training, AWeightCountsAsRepeatedRows) {
  const Problem problem(20, 3, 2);
  Numbers weights(20);
  Problem repeated(0, 3, 2);
  for (int row = 0; row < 20; ++row) {
    weights[row] = row % 4;
    for (int copy = 0; copy < row % 4; ++copy, ++repeated.rows) {
      repeated.x.insert(repeated.x.end(), &problem.x[3 * row], &problem.x[3 * row] + 3);
      repeated.labels.push_back(problem.labels[row]);
    }
  }
  const Dataset weighted = problem.classification();
  ok(mlp_dataset_set_weights(weighted.get(), MLP_FLOAT64, weights.data()));
  const Settings settings =
      kPlain | Settings{{"optimizer", "sgd"}, {"batch", "100"}, {"scale", "none"}};
  const Model expected = train(repeated.classification(), settings);
  EXPECT_LT(
      relative_error(parameters_of(train(weighted, settings).get()), parameters_of(expected.get())),
      1e-6);
  EXPECT_LT(relative_error(history(train(weighted, settings)), history(expected)), 1e-6);
}

TEST(Training, BalancedClassWeightsAreInverseToTheCounts) {
  Problem problem(40, 3, 2);
  for (int row = 0; row < 40; ++row) problem.labels[row] = row < 10 ? 1 : 0;
  const auto weights = [&](const char* given) {
    return parameters_of(train(problem.classification(),
                               kPlain | Settings{{"class_weights", given}, {"optimizer", "sgd"}})
                             .get());
  };
  EXPECT_LT(relative_error(weights("balanced"), weights("1,3")), 1e-6);
  EXPECT_GT(relative_error(weights("balanced"), weights("none")), 1e-3);
}

TEST(Validation, IsStratifiedAndScalingSeesOnlyTheTrainingRows) {
  // The one feature is 2^row, so that its mean spells out which rows were trained on.
  Problem problem(40, 1, 2);
  for (int row = 0; row < 40; ++row) {
    problem.x[row] = std::ldexp(1, row);
    problem.labels[row] = row < 30 ? 0 : 1;
  }
  std::vector<std::uint64_t> choices;
  for (const char* seed : {"1", "2", "3"}) {
    const Model model =
        train(problem.classification(),
              kPlain | Settings{{"validation", "0.2"}, {"seed", seed}, {"scale", "standard"}});
    const auto trained =
        static_cast<std::uint64_t>(std::llround(Scaling(model, MLP_INPUTS, 1).offset[0] * 32));
    EXPECT_EQ(std::popcount(trained), 32);
    EXPECT_EQ(std::popcount(trained >> 30U), 8);
    double minimum = 0, maximum = 0;
    ok(mlp_model_get_input_range(model.get(), &minimum, &maximum, 1));
    EXPECT_EQ(minimum, std::ldexp(1, std::countr_zero(trained)));
    EXPECT_EQ(maximum, static_cast<double>(std::bit_floor(trained)));
    EXPECT_EQ(std::count(choices.begin(), choices.end(), trained), 0);
    choices.push_back(trained);
  }
}

TEST(Validation, TheBestWeightsAreKeptHoweverTheRunEnds) {
  const Problem seen(30, 5, 3, 1);
  Problem unseen(200, 5, 3, 2);
  for (int row = 0; row < 200; row += 3)
    unseen.labels[row] = (unseen.labels[row] + 1) % 3;  // so that it overfits
  for (const auto& [patience, reason] :
       {std::pair{"3", "no_improvement"}, {"1000", "epoch_limit"}}) {
    const Model model = make_model(
        5, 3,
        kPlain |
            Settings{
                {"task", "multiclass"}, {"patience", patience}, {"epochs", "150"}, {"lr", "0.01"}});
    ok(mlp_trainer_fit(make_trainer(model).get(), seen.classification().get(),
                       unseen.classification().get()));
    const Numbers losses = history(model, "validation_loss");
    const auto best = std::min_element(losses.begin(), losses.end());
    EXPECT_STREQ(mlp_model_stop_reason(model.get()), reason);
    EXPECT_LT(*best, losses.back());
    EXPECT_EQ(mlp_model_best_epoch(model.get()), best - losses.begin() + 1);
    EXPECT_NEAR(metric(model, unseen.classification(), "loss"), *best, 1e-6);
  }
}

TEST(Scaling, KeepsTinyVariationsOfHugeValuesAndIgnoresConstantColumns) {
  Problem problem(400, 2, 1);
  for (int row = 0; row < 400; ++row) {
    const double signal = problem.x[2 * row];
    problem.x[2 * row] = 1e9 + signal;
    problem.x[2 * row + 1] = 0.1;
    problem.y[row] = -5e12 + 3 * signal;
  }
  const Model model = train(problem.regression(), {});
  EXPECT_GT(metric(model, problem.regression(), "r2"), 0.99);
  EXPECT_NEAR(predict(model, {1e9 + 1, 0.1})[0], -5e12 + 3, 0.2);
  EXPECT_EQ(predict(model, {1e9, 0.1}), predict(model, {1e9, 5000}));
}

TEST(Scaling, FollowsItsMethodAndIsKeptByFurtherTraining) {
  Problem problem(4, 1, 1);
  problem.x = {2, 4, 4, 10};
  const auto fitted = [&](const char* method) {
    const Scaling scaling(train(problem.regression(), kPlain | Settings{{"scale", method}}),
                          MLP_INPUTS, 1);
    return Numbers{scaling.offset[0], scaling.scale[0]};
  };
  EXPECT_EQ(fitted("none"), (Numbers{0, 1}));
  EXPECT_EQ(fitted("byte"), (Numbers{0, 255}));
  EXPECT_EQ(fitted("minmax"), (Numbers{2, 8}));
  EXPECT_EQ(fitted("standard"), (Numbers{5, 3}));

  const Model model = train(problem.regression(), kPlain);
  ok(mlp_trainer_fit(make_trainer(model).get(), Problem(9, 1, 1).regression().get(), nullptr));
  EXPECT_EQ(Scaling(model, MLP_INPUTS, 1).offset[0], 5);
}

TEST(Scaling, OfOneSideLeavesTheOtherToTheFit) {
  const Problem problem(100, 2, 1);
  const Model model = make_model(2, 1, kPlain);
  const Numbers ones{1, 1};
  ok(mlp_model_set_scaling(model.get(), MLP_INPUTS, ones.data(), ones.data(), 2));
  ok(mlp_trainer_fit(make_trainer(model).get(), problem.regression().get(), nullptr));
  EXPECT_EQ(Scaling(model, MLP_INPUTS, 2).offset, ones);
  EXPECT_NE(Scaling(model, MLP_OUTPUTS, 1).scale[0], 1);
}

TEST(Scaling, ThatCannotBeAppliedIsRefused) {
  const Problem problem(100, 2, 1);
  mlp_trainer* trainer = nullptr;
  EXPECT_TRUE(fails(mlp_trainer_create(train(problem.regression(), kPlain).get(),
                                       options({{"scale", "minmax"}}).get(), &trainer),
                    MLP_ERROR_ARGUMENT, "scale"));
  const Model model = make_model(2, 1, {{"scale", "standard"}});
}

// Stops `model`'s run through `interrupt`, and resumes it from the checkpoint.
void expect_identical_resume(const Dataset& data, const Settings& settings,
                             void (*interrupt)(mlp_trainer*)) {
  const Scratch scratch;
  const std::string path = scratch.path("run.h5");
  const Model whole = train(data, settings);
  const auto model = make<Model>(mlp_model_create_for, data.get(), options(settings).get());
  const Trainer trainer = make_trainer(model);
  ok(mlp_trainer_set_checkpoint(trainer.get(), path.c_str(), 1000));
  interrupt(trainer.get());
  ASSERT_EQ(mlp_trainer_fit(trainer.get(), data.get(), nullptr), MLP_STOPPED);
  const auto resumed = make<Model>(mlp_model_load, path.c_str());
  ASSERT_LT(mlp_model_epochs(resumed.get()), mlp_model_epochs(whole.get()));
  ok(mlp_trainer_resume(make_trainer(resumed).get(), data.get(), nullptr));
  EXPECT_EQ(parameters_of(resumed.get()), parameters_of(whole.get()));
  EXPECT_EQ(history(resumed), history(whole));
  EXPECT_EQ(mlp_model_best_epoch(resumed.get()), mlp_model_best_epoch(whole.get()));
}

TEST(Resume, EndsBitIdenticalAfterAnEpoch) {
  const Problem problem(300, 6, 3);
  const Settings common{
      {"validation", "0.2"}, {"patience", "8"}, {"epochs", "60"}, {"hidden", "40,20"}};
  for (const Settings& settings :
       {Settings{{"dropout", "0.2"}, {"schedule", "cosine"}, {"warmup", "2"}},
        Settings{{"dropout", "0.2"}, {"schedule", "plateau"}, {"decay_every", "1"}, {"lr", "0.03"}},
        Settings{{"optimizer", "sgd"}, {"momentum", "0.9"}, {"order", "sampled"}},
        Settings{{"optimizer", "lbfgs"}, {"lbfgs_memory", "3"}}}) {
    expect_identical_resume(problem.classification(), common | settings, [](mlp_trainer* trainer) {
      ok(mlp_trainer_on_epoch(
          trainer, [](void*, int64_t epoch, double, double) { return epoch == 7 ? 1 : 0; },
          nullptr));
    });
  }
}

TEST(Resume, EndsBitIdenticalFromTheMiddleOfAnEpoch) {
  const Settings settings{{"hidden", "500,500"}, {"batch", "8"},   {"epochs", "1"},
                          {"dropout", "0.2"},    {"threads", "1"}, {"validation", "0"}};
  expect_identical_resume(Problem(9000, 4, 2).regression(), settings, mlp_trainer_request_stop);
}

TEST(Resume, OfAFullBatchRunStoppedWithinAnIterationIsIdentical) {
  const Problem problem(200, 3, 1);
  const Dataset data = problem.regression();
  for (const char* optimizer : {"lbfgs", "lm"}) {
    const Settings settings{
        {"optimizer", optimizer}, {"hidden", "6"}, {"validation", "0"}, {"epochs", "6"}};
    const Model model = train(data, settings | Settings{{"epochs", "3"}});
    const std::vector before = parameters_of(model.get());
    const Trainer trainer = make_trainer(model, {{"epochs", "6"}});
    mlp_trainer_request_stop(trainer.get());
    EXPECT_EQ(mlp_trainer_resume(trainer.get(), data.get(), nullptr), MLP_STOPPED);
    EXPECT_EQ(parameters_of(model.get()), before) << optimizer;
    ok(mlp_trainer_resume(trainer.get(), data.get(), nullptr));
    EXPECT_EQ(parameters_of(model.get()), parameters_of(train(data, settings).get())) << optimizer;
  }
}

TEST(Resume, CountsEpochsInAllAndRefusesOtherData) {
  const Problem problem(50, 3, 2);
  const Model model = train(problem.regression(), kPlain);
  const Trainer trainer = make_trainer(model, {{"epochs", "8"}});
  EXPECT_TRUE(
      fails(mlp_trainer_resume(trainer.get(), Problem(51, 3, 2).regression().get(), nullptr),
            MLP_ERROR_DATA, "had 50 training"));
  ok(mlp_trainer_resume(trainer.get(), problem.regression().get(), nullptr));
  EXPECT_EQ(parameters_of(model.get()),
            parameters_of(train(problem.regression(), kPlain | Settings{{"epochs", "8"}}).get()));
}

TEST(Resume, RefusesToValidateOnOtherRowsAndThenChangesNothing) {
  Problem problem(200, 3, 1);
  const Model model = train(problem.regression(), {{"validation", "0.2"}, {"epochs", "3"}});
  const auto resume = [&](const Settings& changes) {
    return mlp_trainer_resume(make_trainer(model, changes).get(), problem.regression().get(),
                              nullptr);
  };
  EXPECT_TRUE(fails(resume({{"epochs", "4"}, {"seed", "3"}}), MLP_ERROR_DATA, "other rows"));
  ok(resume({{"seed", "0"}, {"optimizer", "adam"}}));
  EXPECT_EQ(mlp_model_epochs(model.get()), 4);

  std::reverse(problem.x.begin(), problem.x.end());
  for (double& value : problem.x) value *= 1e6;
  EXPECT_TRUE(fails(resume({}), MLP_ERROR_DATA, "other rows"));
  Numbers lowest(3), highest(3);
  ok(mlp_model_get_input_range(model.get(), lowest.data(), highest.data(), 3));
  EXPECT_LT(highest[0], 10);
}

TEST(Checkpoints, HoldTheEndOfARun) {
  const Scratch scratch;
  const std::string path = scratch.path("run.h5");
  const Model model = make_model(3, 1, kPlain);
  const Trainer trainer = make_trainer(model);
  ok(mlp_trainer_set_checkpoint(trainer.get(), path.c_str(), 3));
  ok(mlp_trainer_fit(trainer.get(), Problem(50, 3, 1).regression().get(), nullptr));
  EXPECT_EQ(mlp_model_epochs(make<Model>(mlp_model_load, path.c_str()).get()), 5);
}

TEST(Divergence, IsSeenInTheVeryLastStep) {
  const Model model = make_model(
      3, 2,
      kPlain | Settings{{"optimizer", "sgd"}, {"lr", "1e30"}, {"batch", "50"}, {"epochs", "1"}});
  EXPECT_TRUE(fails(
      mlp_trainer_fit(make_trainer(model).get(), Problem(50, 3, 2).regression().get(), nullptr),
      MLP_ERROR_DIVERGED, "diverged"));
}

TEST(Divergence, IsAnErrorThatLeavesTheCheckpointAndFiniteWeights) {
  const Scratch scratch;
  const std::string path = scratch.path("model.h5");
  const Problem problem(200, 5, 3);
  ok(mlp_model_save(train(problem.regression(), kPlain).get(), path.c_str()));
  const std::string before = read_file(path);
  // The squared error overflows; the cross-entropy only grows.
  for (const auto& [loss, optimizer] :
       {std::pair{"mse", "sgd"}, {"cross_entropy", "sgd"}, {"cross_entropy", "adam"}}) {
    const Model model = make_model(
        5, 3, kPlain | Settings{{"loss", loss}, {"optimizer", optimizer}, {"lr", "1000"}});
    const Numbers initial = parameters_of(model.get());
    const Trainer trainer = make_trainer(model);
    ok(mlp_trainer_set_checkpoint(trainer.get(), path.c_str(), 1));
    const Dataset data =
        loss == std::string("mse") ? problem.regression() : problem.classification();
    EXPECT_TRUE(fails(mlp_trainer_fit(trainer.get(), data.get(), nullptr), MLP_ERROR_DIVERGED,
                      "diverged in epoch 1"));
    EXPECT_EQ(parameters_of(model.get()), initial);
    EXPECT_EQ(read_file(path), before);
  }
}

TEST(SingleSteps, AreTheStepsOfARunEvenWhenABatchLacksClasses) {
  Problem problem(24, 5, 3);
  std::sort(problem.labels.begin(), problem.labels.end());
  for (const int batch : {1, 6}) {
    for (const char* optimizer : {"sgd", "adam"}) {
      const Settings settings =
          kPlain | Settings{{"task", "multiclass"},   {"order", "sequential"},
                            {"epochs", "1"},          {"batch", std::to_string(batch)},
                            {"optimizer", optimizer}, {"lr", "0.01"}};
      const Model whole = train(problem.classification(), settings);
      const Model model = make_model(5, 3, settings);
      ok(mlp_trainer_fit_scaling(make_trainer(model).get(), problem.classification().get()));
      double mean = 0;
      for (int row = 0; row < 24; row += batch) {
        double loss = 0;
        ok(mlp_trainer_step_labels(make_trainer(model).get(), MLP_FLOAT64, batch,
                                   &problem.x[5 * row], 5, &problem.labels[row], &loss));
        mean += loss * batch / 24;
      }
      EXPECT_EQ(parameters_of(model.get()), parameters_of(whole.get()));
      EXPECT_NEAR(mean, history(whole)[0], 1e-9);
    }
  }
}

TEST(SingleSteps, DoNotInheritWhatWasChosenForARun) {
  const Scratch scratch;
  const Problem problem(100, 5, 3);
  ok(mlp_model_save(train(problem.regression(), {{"batch", "20"}, {"effort", "0"}}).get(),
                    scratch.path("model.h5").c_str()));
  const auto model = make<Model>(mlp_model_load, scratch.path("model.h5").c_str());
  EXPECT_STREQ(mlp_model_option(model.get(), "schedule"), "cosine");
  ok(mlp_trainer_step(make_trainer(model).get(), problem.regression().get(), nullptr));
  for (const char* name : {"lr", "weight_decay", "schedule"})
    EXPECT_STREQ(mlp_model_option(model.get(), name), "auto");
  EXPECT_STREQ(mlp_model_option(model.get(), "batch"), "20");
}

TEST(SingleSteps, SmallNetworksTakeTheSameStepsOnBothEngines) {
  const Problem problem(30, 19, 18);
  for (const char* loss : {"cross_entropy", "huber"}) {
    const Settings settings =
        kPlain | Settings{{"hidden", "128,7,33"}, {"activation", "gelu"}, {"optimizer", "sgd"},
                          {"lr", "0.01"},         {"batch", "1"},         {"loss", loss}};
    const Dataset data =
        loss == std::string("huber") ? problem.regression() : problem.classification();
    Numbers weights(30);
    for (int row = 0; row < 30; ++row) weights[row] = 0.25 + row % 4;
    ok(mlp_dataset_set_weights(data.get(), MLP_FLOAT64, weights.data()));
    EXPECT_LT(
        relative_error(parameters_of(train(data, settings).get()),
                       parameters_of(train(data, settings | Settings{{"engine", "blas"}}).get())),
        1e-5);
  }
}

TEST(Gradient, IncludesThePenaltyAndLeavesTheModelAlone) {
  const Problem problem(700, 5, 3);
  const Model model = make_model(
      5, 3, {{"hidden", "9"}, {"activation", "tanh"}, {"l2", "0.5"}, {"dropout", "0.5"}});
  const Reference reference(model.get());
  Numbers expected;
  double penalised = reference.loss(problem.x, problem.y, &expected);
  for (std::size_t i = 0; i < expected.size(); ++i) {  // the biases are zero
    expected[i] += 0.5 * reference.parameters[i];
    penalised += 0.25 * reference.parameters[i] * reference.parameters[i];
  }
  double loss = 0;
  std::vector<float> gradient(expected.size());
  ok(mlp_trainer_gradient(make_trainer(model).get(), problem.regression().get(), &loss,
                          gradient.data(), std::ssize(gradient)));
  EXPECT_NEAR(loss, penalised, 1e-5);
  EXPECT_LT(relative_error(converted<double>(gradient), expected), 1e-6);
  EXPECT_EQ(parameters_of(model.get()), reference.parameters);
}

TEST(Gradient, IsRightForLogitsOfAThousand) {
  Problem problem(1, 1, 2);
  problem.x = {1};
  problem.y = {0, 1};
  for (const auto& [loss_name, share] :
       {std::pair{"cross_entropy", 1.0F}, {"binary_cross_entropy", 0.5F}}) {
    const Model model = make_model(1, 2, {{"hidden", "none"}, {"loss", loss_name}, {"l2", "0"}});
    set_parameters(model, {1000, -1000, 0, 0});
    double loss = 0;
    std::vector<float> gradient(4);
    ok(mlp_trainer_gradient(make_trainer(model).get(), problem.regression().get(), &loss,
                            gradient.data(), 4));
    EXPECT_EQ(loss, 2000 * share);
    EXPECT_EQ(gradient, (std::vector{share, -share, share, -share}));
  }
}

}  // namespace
