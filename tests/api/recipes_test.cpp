// The two published recipes against float64 traces of the original programs.
#include "support/simd.hpp"

#include "support/problem.hpp"
#include "support/trace.hpp"

namespace {

using namespace support;

template <class Test>
void on_every_target_and_team(const Test& test) {
  for_each_simd_target([&] {
    for (const char* threads : {"1", "2", "3", "16"}) {
      for (const char* engine : {"auto", "blas"})
        test(Settings{{"threads", threads}, {"engine", engine}});
    }
  });
}

Numbers predicted_classes(const Model& model, mlp_type type, const void* x, std::int64_t rows) {
  std::vector<std::int32_t> classes(rows);
  const std::int64_t inputs = mlp_model_inputs(model.get());
  ok(mlp_predict_classes_ex(model.get(), rows, type, x, inputs, inputs, classes.data(), 0));
  return converted<double>(classes);
}

TEST(Recipes, MinibatchFollowsItsTrace) {
  const Trace trace("minibatch.h5");
  const Scratch scratch;
  for (const std::string activation : {"relu", "sigmoid"}) {
    const std::string group = "/" + activation;
    const auto x = converted<std::uint8_t>(trace[group + "/x"]);
    const auto labels = converted<std::int32_t>(trace[group + "/labels"]);
    const auto data = make<Dataset>(mlp_dataset_create, MLP_UINT8, 47, x.data(), 12, 12);
    ok(mlp_dataset_set_labels(data.get(), labels.data(), 3));
    on_every_target_and_team([&](const Settings& team) {
      const Model model = make_model(12, 3,
                                     team | Settings{{"recipe", "minibatch_sequential"},
                                                     {"hidden", "9,9"},
                                                     {"activation", activation},
                                                     {"epochs", "6"},
                                                     {"decay_every", "2"}});
      set_parameters(model, trace.parameters(group + "/initial", 3));
      ok(mlp_trainer_fit(make_trainer(model).get(), data.get(), nullptr));
      EXPECT_LT(relative_error(history(model), trace[group + "/epoch_loss"]), 1e-6);
      EXPECT_LT(relative_error(parameters_of(model.get()), trace.parameters(group + "/final", 3)),
                1e-6);

      ok(mlp_model_save(model.get(), scratch.path("model.h5").c_str()));
      const auto loaded = make<Model>(mlp_model_load, scratch.path("model.h5").c_str());
      EXPECT_LT(
          relative_error(predict(loaded, converted<double>(x)), trace[group + "/probabilities"]),
          1e-6);
      EXPECT_EQ(predicted_classes(loaded, MLP_UINT8, x.data(), 47), trace[group + "/predicted"]);
    });
  }
}

class PerSample : public testing::Test {
 protected:
  PerSample() { ok(mlp_dataset_set_labels(data.get(), labels.data(), 3)); }

  // The trace's rows are scaled already.
  Model initial_model(const Settings& settings) const {
    Model model =
        make_model(4, 3, settings | Settings{{"recipe", "per_sample"}, {"scale", "none"}});
    set_parameters(model, trace.parameters("/initial", 2));
    return model;
  }

  Trace trace{"per_sample.h5"};
  std::vector<float> x = converted<float>(trace["/train/x"]);
  std::vector<std::int32_t> labels = converted<std::int32_t>(trace["/train/labels"]);
  Dataset data = make<Dataset>(mlp_dataset_create, MLP_FLOAT32, 120, x.data(), 4, 4);
};

TEST_F(PerSample, FollowsItsTraceAndReportsTheEpochLimit) {
  for (const std::string epochs : {"1", "100"}) {
    on_every_target_and_team([&](const Settings& team) {
      const Model model = initial_model(team | Settings{{"epochs", epochs}});
      EXPECT_TRUE(fails(mlp_trainer_fit(make_trainer(model).get(), data.get(), nullptr),
                        MLP_NOT_CONVERGED, "raise the epoch limit"));
      EXPECT_LT(relative_error(parameters_of(model.get()),
                               trace.parameters("/after_" + epochs + "_epochs", 2)),
                epochs == "1" ? 1e-6 : 2e-5);
    });
  }
}

TEST_F(PerSample, StopsAtTheFirstEasySampleAndGetsAllTestRowsRight) {
  const Numbers test_x = trace["/test/x"];
  for_each_simd_target([&] {
    const Model model = initial_model({{"epochs", "3000"}});
    const Trainer trainer = make_trainer(model);
    ok(mlp_trainer_fit(trainer.get(), data.get(), nullptr));
    EXPECT_STREQ(mlp_model_stop_reason(model.get()), "tolerance");
    EXPECT_NEAR(mlp_trainer_statistic(trainer.get(), "samples"),
                trace.attribute("/", "samples_seen_at_stop"), 2 * 120);
    EXPECT_LT(relative_error(parameters_of(model.get()), trace.parameters("/final", 2)), 1e-3);
    EXPECT_EQ(predicted_classes(model, MLP_FLOAT64, test_x.data(), 30), trace["/test/labels"]);
  });
}

TEST_F(PerSample, TheStoppingSampleChangesNoWeight) {
  const Model model = initial_model({{"tolerance", "10"}});
  const Numbers before = parameters_of(model.get());
  ok(mlp_trainer_fit(make_trainer(model).get(), data.get(), nullptr));
  EXPECT_EQ(parameters_of(model.get()), before);
}

TEST(Recipes, SampledOrderRoundsHalvesToEven) {
  for (const auto& [rows, batches] : {std::pair{25, 2}, {35, 4}, {26, 3}, {7, 1}}) {
    const Problem problem(rows, 3, 2);
    const Model model =
        make_model(3, 2, {{"recipe", "minibatch_sampled"}, {"hidden", "4"}, {"epochs", "1"}});
    const Trainer trainer = make_trainer(model);
    ok(mlp_trainer_fit(trainer.get(), problem.classification().get(), nullptr));
    EXPECT_EQ(mlp_trainer_statistic(trainer.get(), "samples"), batches * std::min(rows, 10));
  }
}

TEST(Recipes, InitialWeightsHaveThePublishedDistributions) {
  const Numbers normal = parameters_of(make_model(400, 2, {{"recipe", "minibatch_sampled"}}).get());
  const std::int64_t weights = 400 * 256;
  double squares = 0;
  double fourth_powers = 0;
  for (std::int64_t i = 0; i < weights; ++i) {
    squares += 400 * normal[i] * normal[i] / weights;
    fourth_powers += std::pow(400 * normal[i] * normal[i], 2) / weights;
  }
  EXPECT_NEAR(squares, 1, 0.02);
  EXPECT_NEAR(fourth_powers, 3, 0.15);
  EXPECT_EQ(std::count(&normal[weights], &normal[weights + 256], 0), 256);

  const Numbers uniform = parameters_of(make_model(400, 2, {{"recipe", "per_sample"}}).get());
  const auto [lowest, highest] = std::minmax_element(uniform.begin(), uniform.begin() + 4000);
  EXPECT_TRUE(*lowest >= 0 && *lowest < 0.01 && *highest > 0.99 && *highest < 1);
  EXPECT_TRUE(std::all_of(&uniform[4000], &uniform[4010],
                          [](double bias) { return bias < 0 && bias > -1; }));
}

}  // namespace
