// Building graphs and ensembles; transforms, extrapolation, metrics and folds.
#include <gmock/gmock.h>

#include <numeric>

#include "support/results.hpp"

namespace {

using namespace support;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

template <class Work>
mlp_status status_of(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.status();
  }
  return MLP_OK;
}

Dataset table(const Numbers& x, const Numbers& y, std::int64_t rows) {
  const std::int64_t inputs = std::ssize(x) / rows, outputs = std::ssize(y) / rows;
  auto data = make<Dataset>(mlp_dataset_create, MLP_FLOAT64, rows, x.data(), inputs, inputs);
  ok(mlp_dataset_set_targets(data.get(), MLP_FLOAT64, y.data(), outputs, outputs));
  return data;
}

TEST(Graphs, UnsoundOnesAreRefusedByName) {
  const auto build = [](const std::string& nodes) {
    return status_of([&] { model_of(nodes, "000", "0"); });
  };
  for (const auto& [nodes, words] :
       Settings{{"dense 1 3 tanh", "a graph has no cycles"},
                {"dense 0 3 tanh; add 1 3 1", "node 2 (add): it takes node 3"},
                {"dense -1 3 tanh", "there is no node -1"},
                {"dense 0 0 tanh", "at least 1"},
                {"dense 0 3 tahn", "tahn"},
                {"dense 0 4 tanh; add 0 1 1", "node 0 is 3 wide, but node 1 is 4 wide"},
                {"dense 0 4 tanh; multiply 1 0", "node 2 (multiply)"},
                {"dense 0 4 tanh; select 1 0 4", "no column 4"},
                {"affine 0 1 1 0 0", "it has 2 constants"},
                {"layer_norm 0 -1", "epsilon"},
                {"dense 0 2 softmax; dense 1 1 tanh", "output layer only"},
                {"dense 0 2 tanh; dense 0 1 tanh", "node 1 (dense) does not lead to the outputs"},
                {"select 0 1", "at least one dense layer"}}) {
    EXPECT_TRUE(fails(build(nodes), MLP_ERROR_ARGUMENT, words)) << nodes;
  }
  const auto repeated = [](const std::string& node, int count) {
    std::string nodes = node;
    while (--count > 0) nodes += ";" + node;
    return nodes;
  };
  for (const auto& [nodes, words] :
       Settings{{"dense 0 16777217 tanh", "a width of"},
                {"dense 0 16777216 tanh; concatenate 1 1", "a width of"},
                {"dense 0 50000 tanh; dense 1 50000 tanh", "parameters are past"},
                {repeated("dense 0 1 tanh", MLP_MAX_LAYERS + 1), "1025 layers"},
                {repeated("select 0 1", MLP_MAX_NODES), "8193 nodes"}}) {
    EXPECT_TRUE(fails(build(nodes), MLP_ERROR_LIMIT, words));
  }
}

TEST(Graphs, OptionsBuildResidualBlocksAndLayerNorms) {
  const auto expect_same = [](const Settings& settings, const std::string& nodes) {
    const Model short_form =
        make_model(3, 1, fixed_run(settings) | Settings{{"precision", "float64"}});
    const auto long_form = make<Model>(mlp_model_create_from_graph, graph_of(3, nodes).get(),
                                       options({{"precision", "float64"}}).get());
    for (const Model* model : {&short_form, &long_form})
      set_parameters(*model, random_numbers(mlp_model_parameters(short_form.get()), 1));
    EXPECT_EQ(predict(short_form, {1, 2, 3}), predict(long_form, {1, 2, 3})) << nodes;
  };
  expect_same({{"hidden", "4,6,4,5"}, {"residual", "2"}},
              "dense 0 4 tanh; dense 1 6 tanh; dense 2 4 tanh; add 1 3 1; dense 4 5 tanh; "
              "dense 5 1 identity");
  expect_same({{"hidden", "4,4"}, {"residual", "1"}, {"layer_norm", "true"}},
              "dense 0 4 tanh; layer_norm 1 1e-5; dense 2 4 tanh; add 1 3 1; dense 4 1 identity");
  expect_same({{"hidden", "4,5"}, {"layer_norm", "true"}},
              "dense 0 4 tanh; layer_norm 1 1e-5; dense 2 5 tanh; dense 3 1 identity");
  EXPECT_TRUE(fails(status_of([] {
                      make_model(3, 1, {{"hidden", "4,5"}, {"residual", "1"}});
                    }),
                    MLP_ERROR_ARGUMENT, "4 and 5 wide"));
}

TEST(Graphs, LearnWithEachOptimizer) {
  const Problem problem(200, 3, 2);
  const Dataset data = problem.regression();
  for (const char* optimizer : {"adamw", "soap", "lbfgs"}) {
    const Model model = train(data, fixed_run({{"hidden", "12,12"},
                                               {"residual", "1"},
                                               {"layer_norm", "true"},
                                               {"optimizer", optimizer},
                                               {"epochs", "100"}}));
    EXPECT_GT(metric(model, data, "r2"), 0.98) << optimizer;
  }
}

TEST(Transforms, MakeAPowerLawALine) {
  const Numbers x{1e-9, 1e-3, 1e5, 1e20}, y{2e-27, 2e-9, 2e15, 2e60};
  const Model model = train(table(x, y, 4), fixed_run({{"hidden", "none"},
                                                       {"scale", "log"},
                                                       {"target_scale", "log"},
                                                       {"precision", "float64"},
                                                       {"optimizer", "lbfgs"},
                                                       {"epochs", "50"}}));
  const double at = 10;
  double value = 0, slope = 0, curvature = 0;
  ok(mlp_hessian_f64(model.get(), 1, &at, 1, &value, 1, &slope, &curvature));
  EXPECT_THAT(Numbers({value, slope, curvature}), Pointwise(DoubleNear(0.01), {2000, 600, 120}));
}

TEST(Transforms, AValueOutsideTheDomainIsAnErrorInTrainingAndANanRowInPrediction) {
  Numbers x{-1, 1, 2, -2, 3, 3}, y{1, 2, 0};
  const Dataset data = table(x, y, 3);
  const auto schema = make<Schema>(mlp_schema_create);
  for (const char* name : {"u", "rho"})
    ok(mlp_schema_add_column(schema.get(), name, nullptr, 0, 0));
  ok(mlp_schema_add_target(schema.get(), "flux"));
  ok(mlp_dataset_set_schema(data.get(), schema.get()));
  const auto fit = [&](const Settings& settings) {
    return status_of([&] { train(data, fixed_run(settings)); });
  };
  EXPECT_TRUE(fails(fit({{"scale", "rho=log"}}), MLP_ERROR_DATA, "'rho' of row 1 is -2"));
  EXPECT_TRUE(fails(fit({{"scale", "power:0.5"}}), MLP_ERROR_DATA, "'u' of row 0 is -1"));
  EXPECT_TRUE(fails(fit({{"target_scale", "log"}}), MLP_ERROR_DATA, "'flux' of row 2 is 0"));
  EXPECT_TRUE(fails(fit({{"scale", "T=log"}}), MLP_ERROR_ARGUMENT, "'T'"));
  EXPECT_EQ(fit({{"scale", "asinh"}, {"target_scale", "power:0.5"}}), MLP_OK);

  x[3] = 2;
  const Model model = train(data, fixed_run({{"scale", "rho=log"}}));
  for (const double outside : {-2.0, 0.0}) {
    x[3] = outside;
    Numbers hessian(3 * 4);
    EXPECT_EQ(mlp_predict_f64(model.get(), 3, x.data(), 2, y.data(), 1), MLP_NAN_ROWS);
    EXPECT_TRUE(std::isnan(y[1]) && std::isfinite(y[0] + y[2]));
    EXPECT_EQ(mlp_hessian_f64(model.get(), 3, x.data(), 2, nullptr, 1, nullptr, hessian.data()),
              MLP_NAN_ROWS);
    EXPECT_TRUE(std::isnan(hessian[4]) && std::isfinite(hessian[3] + hessian[8]));
    y[1] = 2;
    y[0] = y[2] = 1;
    EXPECT_TRUE(fails(mlp_trainer_step(make_trainer(model).get(), data.get(), nullptr),
                      MLP_ERROR_DATA, "'rho' of row 1"));
  }
}

Model ensemble_of(const std::vector<Model>& members) {
  std::vector<const mlp_model*> handles;
  handles.reserve(members.size());
  for (const Model& member : members) handles.push_back(member.get());
  return make<Model>(mlp_model_create_ensemble, handles.data(), std::ssize(handles));
}

// `each` has the members' own predictions.
void expect_spread(const Model& ensemble, const Numbers& x, const std::vector<Numbers>& each,
                   bool predicts_their_mean) {
  const auto count = static_cast<double>(each.size());
  Numbers mean(each[0].size()), deviation(mean), y(mean), spread(mean);
  for (std::size_t i = 0; i < mean.size(); ++i) {
    for (const Numbers& own : each) mean[i] += own[i] / count;
    for (const Numbers& own : each) deviation[i] += std::pow(own[i] - mean[i], 2) / count;
    deviation[i] = std::sqrt(deviation[i]);
  }
  ok(mlp_predict_spread_f64(ensemble.get(), std::ssize(x) / 3, x.data(), 3, y.data(), 2,
                            spread.data()));
  EXPECT_LT(relative_error(spread, deviation), 1e-10);
  EXPECT_LT(relative_error(y, predicts_their_mean ? mean : predict(ensemble, x)), 1e-12);
}

TEST(Ensembles, JoinModelsOfDifferentShapesAndScalings) {
  const Numbers x = random_numbers(7 * 3, 5);
  for (const bool classifies : {false, true}) {
    std::vector<Model> members;
    std::vector<Numbers> each;
    for (const char* hidden : {"4", "5,6", "none"}) {
      const Problem own(20, 3, 2, static_cast<unsigned>(members.size()));
      members.push_back(train(classifies ? own.classification() : own.regression(),
                              fixed_run({{"hidden", hidden}, {"precision", "float64"}})));
      each.push_back(predict(members.back(), x));
    }
    const Model ensemble = ensemble_of(members);
    EXPECT_EQ(mlp_model_members(ensemble.get()), 3);
    expect_spread(ensemble, x, each, !classifies);

    const Probe probe = random_probe(ensemble.get(), 3, 1);
    Results results = row_results(ensemble.get(), probe);
    results["host"] = gradient_results(ensemble.get(), make_trainer(ensemble).get(), probe)["host"];
    expect_results(results, reference_results(ensemble.get(), probe), 1, 1e-10);
  }
}

TEST(Ensembles, AverageBeforeTheTargetsTransformIsUndone) {
  std::vector<Model> members;
  for (const char* nodes : {"dense 0 2 tanh", "dense 0 2 sine"})
    members.push_back(model_of(nodes, "120", "11"));
  const Numbers x{0.5, 1, 2}, first = predict(members[0], x), second = predict(members[1], x);
  const Model ensemble = ensemble_of(members);
  EXPECT_NEAR(predict(ensemble, x)[0] + 0.1, std::sqrt((first[0] + 0.1) * (second[0] + 0.1)),
              1e-14);
  expect_spread(ensemble, x, {first, second}, false);

  members.push_back(model_of("dense 0 2 tanh", "000", "11"));
  EXPECT_TRUE(fails(status_of([&] { ensemble_of(members); }), MLP_ERROR_DATA,
                    "member 2 differs from member 0 in its transforms"));
  Numbers spread(2);
  EXPECT_TRUE(
      fails(mlp_predict_spread_f64(members[0].get(), 1, x.data(), 3, nullptr, 2, spread.data()),
            MLP_ERROR_ARGUMENT, "only an ensemble"));
}

TEST(Ensembles, MembersLearnAsIfEachWereAlone) {
  const Problem problem(40, 3, 2);
  const Dataset data = problem.regression();
  const Settings settings = fixed_run({{"precision", "float64"},
                                       {"optimizer", "adam"},
                                       {"epsilon", "1e-30"},
                                       {"order", "sequential"}});
  const Model ensemble = make_model(3, 2, settings | Settings{{"members", "3"}});
  const Numbers initial = parameters_of(ensemble.get());
  ok(mlp_trainer_fit(make_trainer(ensemble).get(), data.get(), nullptr));

  std::vector<Numbers> each;
  for (auto first = initial.begin(); first != initial.end(); first += std::ssize(initial) / 3) {
    const Model alone = make_model(3, 2, settings);
    const Trainer trainer = make_trainer(alone);
    ok(mlp_trainer_fit_scaling(trainer.get(), data.get()));
    set_parameters(alone, {first, first + std::ssize(initial) / 3});
    ok(mlp_trainer_fit(trainer.get(), data.get(), nullptr));
    each.push_back(predict(alone, problem.x));
  }
  EXPECT_GT(relative_error(each[0], each[1]), 0.01);
  expect_spread(ensemble, problem.x, each, true);
}

TEST(Extrapolation, NamesTheFirstInputOutsideTheRange) {
  const Numbers x{0, 10, 1, 20}, y{1, 2}, rows{0, 20, 0.5, 21, -1, 0, NAN, 15};
  std::vector<std::int32_t> outside(4);
  ok(mlp_find_extrapolation(make_model(2, 1, {}).get(), 4, MLP_FLOAT64, rows.data(), 2,
                            outside.data()));
  EXPECT_THAT(outside, ElementsAre(-1, -1, -1, -1));
  const Model model = train(table(x, y, 2), fixed_run());
  ok(mlp_find_extrapolation(model.get(), 4, MLP_FLOAT64, rows.data(), 2, outside.data()));
  EXPECT_THAT(outside, ElementsAre(-1, 1, 0, -1));
  ok(mlp_find_extrapolation_dataset(model.get(), table(rows, rows, 4).get(), 1, 2, outside.data()));
  EXPECT_THAT(outside, ElementsAre(1, 0, 0, -1));
}

TEST(Metrics, GiveLargestAndRelativeErrorsAndScoreDerivatives) {
  const Model model = make_model(1, 2, fixed_run({{"hidden", "none"}, {"precision", "float64"}}));
  set_parameters(model, {1, 2, 0, 0});
  const Numbers x{1, 0.5, 110, 1500}, y{1, 2, 0, 1, 100, 220, 1000, 4000};
  const Numbers slopes{0, NAN, 2, NAN, 4, NAN, NAN, NAN};
  const Dataset data = table(x, y, 4);
  ok(mlp_dataset_set_derivatives(data.get(), MLP_FLOAT64, slopes.data(), 2, 1));
  EXPECT_EQ(metric(model, data, "max_error", 0), 500);
  EXPECT_EQ(metric(model, data, "max_error"), 1000);
  EXPECT_NEAR(metric(model, data, "median_relative_error", 0), 0.1, 1e-7);
  EXPECT_EQ(metric(model, data, "max_relative_error", 1), 0.25);
  EXPECT_EQ(metric(model, data, "max_relative_error"), 0.5);
  EXPECT_DOUBLE_EQ(metric(model, data, "decades", 0), 3);
  EXPECT_DOUBLE_EQ(metric(model, data, "derivative_rmse"), std::sqrt(11.0 / 3));
  EXPECT_DOUBLE_EQ(metric(model, data, "derivative_r2", 0), 1 - 11.0 / 8);
  EXPECT_TRUE(std::isnan(metric(model, data, "derivative_rmse", 1)));
}

TEST(Folds, HoldOutEachRowOnceAndEachClassEvenly) {
  Numbers x(23);
  std::iota(x.begin(), x.end(), 0);
  std::vector<std::int32_t> labels(23);
  std::fill_n(labels.begin(), 4, 1);
  const auto data = make<Dataset>(mlp_dataset_create, MLP_FLOAT64, 23, x.data(), 1, 1);
  ok(mlp_dataset_set_labels(data.get(), labels.data(), 2));
  const auto rows_of = [](const Dataset& part) {
    Numbers rows(mlp_dataset_rows(part.get()));
    ok(mlp_dataset_read(part.get(), 0, std::ssize(rows), rows.data(), nullptr, nullptr));
    return rows;
  };
  Numbers all;
  mlp_dataset* rest = nullptr;
  for (int fold = 0; fold < 4; ++fold) {
    const Numbers held_out =
        rows_of(make<Dataset>(mlp_dataset_fold, data.get(), fold, 4, 7, &rest));
    Numbers both;
    std::ranges::merge(held_out, rows_of(Dataset(rest)), std::back_inserter(both));
    EXPECT_EQ(both, x);
    EXPECT_THAT(held_out.size(), testing::AnyOf(5, 6));
    EXPECT_TRUE(held_out[0] < 4 && held_out[1] >= 4);
    all.insert(all.end(), held_out.begin(), held_out.end());
  }
  EXPECT_THAT(all, testing::UnorderedElementsAreArray(x));
  EXPECT_TRUE(
      fails(mlp_dataset_fold(data.get(), 4, 4, 0, &rest, &rest), MLP_ERROR_ARGUMENT, "no fold 4"));
}

}  // namespace
