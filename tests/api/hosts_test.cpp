// What a host program may do to a model: odd sizes, shared buffers, traps, and changes between
// steps.
#include <cfenv>
#include <filesystem>

#include "support/problem.hpp"

namespace {

using namespace support;

const Settings kShort{{"hidden", "16"},    {"activation", "tanh"},  {"optimizer", "adam"},
                      {"lr", "0.01"},      {"batch", "20"},         {"epochs", "6"},
                      {"validation", "0"}, {"schedule", "constant"}};

// y = 3e5 + 200 x0 - 4e8 x1, with x0 near 1000 and x1 near 0.001.
Problem in_physical_units(std::int64_t rows) {
  Problem problem(rows, 2, 1);
  for (std::int64_t row = 0; row < rows; ++row) {
    double* const x = &problem.x[2 * row];
    x[0] = 1000 + 100 * x[0];
    x[1] = 1e-3 + 1e-4 * x[1];
    problem.y[row] = 3e5 + 200 * x[0] - 4e8 * x[1];
  }
  return problem;
}

template <class Callback>
void on_epoch(const Trainer& trainer, Callback& callback) {
  const auto call = [](void* user, std::int64_t epoch, double, double) {
    (*static_cast<Callback*>(user))(epoch);
    return 0;
  };
  ok(mlp_trainer_on_epoch(trainer.get(), call, &callback));
}

TEST(ZeroRows, DoNothingAndSucceed) {
  const Model model = make_model(3, 2, {{"task", "multiclass"}, {"members", "2"}});
  const mlp_model* const m = model.get();
  EXPECT_EQ(mlp_predict(m, 0, nullptr, 3, nullptr, 2), MLP_OK);
  EXPECT_EQ(mlp_predict_classes(m, 0, nullptr, 3, nullptr), MLP_OK);
  EXPECT_EQ(mlp_predict_spread(m, 0, nullptr, 3, nullptr, 2, nullptr), MLP_OK);
  EXPECT_EQ(mlp_jacobian(m, 0, nullptr, 3, nullptr, 2, nullptr), MLP_OK);
  EXPECT_EQ(mlp_vjp_f64(m, 0, nullptr, 3, nullptr, nullptr, 2, nullptr), MLP_OK);
  EXPECT_EQ(mlp_hessian(m, 0, nullptr, 3, nullptr, 2, nullptr, nullptr), MLP_OK);
  EXPECT_EQ(mlp_model_encode(m, 0, nullptr, 3, nullptr, 3), MLP_OK);
  EXPECT_TRUE(fails(mlp_predict(m, 0, nullptr, 4, nullptr, 2), MLP_ERROR_ARGUMENT, "inputs"));
}

TEST(Overlap, IsRightOrRefused) {
  constexpr std::int64_t kRows = 3000;
  const Numbers x = random_numbers(kRows * 16, 1);
  const Model narrow = make_model(16, 4, {});
  const Model square = make_model(16, 16, {});
  Numbers b = x;
  b.resize(2 * b.size());
  EXPECT_TRUE(fails(mlp_predict_f64(narrow.get(), kRows, b.data(), 16, b.data(), 4),
                    MLP_ERROR_ARGUMENT, "overlap"));
  EXPECT_TRUE(fails(mlp_predict_f64(square.get(), kRows, b.data(), 16, &b[16], 16),
                    MLP_ERROR_ARGUMENT, "overlap"));
  EXPECT_TRUE(fails(mlp_jacobian_f64(narrow.get(), 5, b.data(), 16, nullptr, 4, b.data()),
                    MLP_ERROR_ARGUMENT, "overlap"));
  b.resize(x.size());
  EXPECT_EQ(b, x);
  ok(mlp_predict_f64(square.get(), kRows, b.data(), 16, b.data(), 16));
  EXPECT_EQ(b, predict(square, x));

  // Inputs and outputs as columns of one table.
  Numbers table(kRows * 20);
  for (std::int64_t row = 0; row < kRows; ++row) std::copy_n(&x[16 * row], 16, &table[20 * row]);
  ok(mlp_predict_ex(narrow.get(), kRows, MLP_FLOAT64, table.data(), 16, 20, MLP_FLOAT64, &table[16],
                    4, 20, 0));
  EXPECT_EQ(table.back(), predict(narrow, x).back());

  for (const std::int64_t rows : {1, 300}) {
    Numbers expected(rows * 16);
    ok(mlp_vjp_f64(square.get(), rows, x.data(), 16, &x[16 * rows], nullptr, 16, expected.data()));
    Numbers v(&x[16 * rows], &x[32 * rows]);
    b = x;
    ok(mlp_vjp_f64(square.get(), rows, b.data(), 16, v.data(), b.data(), 16, v.data()));
    EXPECT_EQ(v, expected);
  }
}

TEST(Overflow, OfTheCallersTypeGivesANanRow) {
  const Model model = make_model(2, 1, {});
  const double offset = 1e40;
  const double scale = 1e39;
  ok(mlp_model_set_scaling(model.get(), MLP_OUTPUTS, &offset, &scale, 1));
  const std::vector<float> x(20, 1);
  std::vector<float> y(10), jacobian(20);
  for (const std::int64_t rows : {1, 10}) {
    EXPECT_EQ(mlp_predict(model.get(), rows, x.data(), 2, y.data(), 1), MLP_NAN_ROWS);
    EXPECT_TRUE(std::isnan(y[rows - 1]));
    EXPECT_EQ(mlp_jacobian(model.get(), rows, x.data(), 2, y.data(), 1, jacobian.data()),
              MLP_NAN_ROWS);
    EXPECT_TRUE(std::isnan(jacobian[2 * rows - 1]));
  }
  EXPECT_GT(predict(model, {1, 1})[0], 1e39);
}

#ifdef __x86_64__
TEST(Traps, DoNotFireInsideACallAndAreOnInItsCallbacks) {
  Problem bad_input(40, 2, 1), bad_target(40, 2, 1), gap(40, 2, 1);
  bad_input.x[5] = bad_target.y[5] = NAN;
  for (std::int64_t row = 0; row < 40; ++row)
    gap.x[2 * row] = row == 7 ? NAN : static_cast<double>(row % 2);
  const auto schema = make<Schema>(mlp_schema_create);
  const std::array names{"a", "b"};
  ok(mlp_schema_add_column(schema.get(), "kind", names.data(), 2, 1));
  ok(mlp_schema_add_column(schema.get(), "size", nullptr, 0, 0));
  const Dataset with_gap = gap.regression();
  ok(mlp_dataset_set_schema(with_gap.get(), schema.get()));
  const auto model = make<Model>(mlp_model_create_for, with_gap.get(), options(kShort).get());
  const Trainer trainer = make_trainer(model);
  std::vector<unsigned> modes;
  auto callback = [&](std::int64_t) { modes.push_back(__builtin_ia32_stmxcsr() & ~0x3fU); };
  on_epoch(trainer, callback);

  mlp_model* none = nullptr;
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  const unsigned mode = __builtin_ia32_stmxcsr() & ~0x3fU;
  const std::array statuses{mlp_train(bad_input.regression().get(), nullptr, &none),
                            mlp_train(bad_target.regression().get(), nullptr, &none),
                            mlp_trainer_fit(trainer.get(), with_gap.get(), nullptr)};
  const unsigned after = __builtin_ia32_stmxcsr() & ~0x3fU;
  fedisableexcept(FE_ALL_EXCEPT);
  EXPECT_EQ(statuses, (std::array{MLP_ERROR_DATA, MLP_ERROR_DATA, MLP_OK}));
  EXPECT_EQ(after, mode);
  EXPECT_EQ(modes, std::vector(6, mode));
}
#endif

TEST(GivenWeights, KeepTheirMeaning) {
  Problem problem(200, 2, 1);
  for (std::int64_t row = 0; row < 200; ++row) {
    problem.x[2 * row] += 10;
    problem.y[row] = 2 * problem.x[2 * row] - problem.x[2 * row + 1] + 5;
  }
  const Model model = make_model(2, 1, {{"hidden", "none"}});
  set_parameters(model, {2, -1, 5});
  ok(mlp_trainer_fit(make_trainer(model, {{"epochs", "5"}, {"lr", "1e-5"}}).get(),
                     problem.regression().get(), nullptr));
  EXPECT_GT(metric(model, problem.regression(), "r2"), 0.9999);
}

TEST(FreshNetworks, GetAScalingFromTheirFirstSteps) {
  const Problem problem = in_physical_units(1000);
  for (const std::int64_t rows : {1, 50}) {
    const auto step = [&](const Trainer& trainer, std::int64_t number) {
      const std::int64_t first = number * rows % 1000;
      ok(mlp_trainer_step_targets(trainer.get(), MLP_FLOAT64, rows, &problem.x[2 * first], 2,
                                  &problem.y[first], 1, nullptr));
    };
    const Model stepped =
        make_model(2, 1, {{"hidden", "16"}, {"activation", "tanh"}, {"lr", "0.003"}});
    const Trainer trainer = make_trainer(stepped);
    for (std::int64_t number = 0; number < 2000; ++number) step(trainer, number);
    EXPECT_GT(metric(stepped, problem.regression(), "r2"), 0.99) << rows;

    const Model fitted = make_model(2, 1, kShort);
    step(make_trainer(fitted), 0);
    ok(mlp_trainer_fit(make_trainer(fitted).get(), problem.regression().get(), nullptr));
    EXPECT_GT(metric(fitted, problem.regression(), "r2"), 0.99) << rows;
  }
}

TEST(Callbacks, MaySetTheWeights) {
  const Problem problem(100, 3, 2);
  const Dataset data = problem.regression();
  for (const char* optimizer : {"adam", "lbfgs"}) {
    const Settings settings = kShort | Settings{{"optimizer", optimizer}};
    const Model same = make_model(3, 2, settings);
    const Trainer trainer = make_trainer(same);
    auto set_back = [&](std::int64_t) { set_parameters(same, parameters_of(same.get())); };
    on_epoch(trainer, set_back);
    ok(mlp_trainer_fit(trainer.get(), data.get(), nullptr));
    EXPECT_EQ(parameters_of(make<Model>(mlp_model_copy, same.get()).get()),
              parameters_of(train(data, settings).get()));

    // With zero weights, only the last biases have a gradient.
    auto clear = [&](std::int64_t epoch) {
      if (epoch == 4) set_parameters(same, Numbers(mlp_model_parameters(same.get())));
    };
    on_epoch(trainer, clear);
    ok(mlp_trainer_fit(trainer.get(), data.get(), nullptr));
    EXPECT_GT(history(same)[4], 2 * history(same)[3]) << optimizer;
  }
}

TEST(Callbacks, MayChangeTheRateAndTheLength) {
  const Problem problem(100, 3, 2);
  const Model model = make_model(3, 2, kShort);
  const Trainer trainer = make_trainer(model);
  auto change = [&](std::int64_t epoch) {
    if (epoch == 2) ok(mlp_trainer_set_option(trainer.get(), "lr", "0.5e-2"));
    if (epoch == 6) ok(mlp_trainer_set_option(trainer.get(), "epochs", "7"));
    EXPECT_TRUE(fails(mlp_trainer_set_option(trainer.get(), "batch", "5"), MLP_ERROR_ARGUMENT,
                      "during a run"));
  };
  on_epoch(trainer, change);
  ok(mlp_trainer_fit(trainer.get(), problem.regression().get(), nullptr));
  EXPECT_EQ(history(model, "learning_rate"),
            (Numbers{0.01, 0.01, 0.005, 0.005, 0.005, 0.005, 0.005}));
}

TEST(Trainers, KeepTheirOwnOptimizers) {
  const Problem problem(300, 3, 2);
  const Dataset data = problem.regression();
  const auto after_steps = [&](bool with_second) {
    const Model model = make_model(3, 2, kShort);
    const Trainer first = make_trainer(model);
    ok(mlp_trainer_step(first.get(), data.get(), nullptr));
    const Trainer second =
        with_second ? make_trainer(model, {{"optimizer", "sgd"}, {"lr", "1e-30"}}) : nullptr;
    if (second) ok(mlp_trainer_step(second.get(), data.get(), nullptr));
    for (int step = 0; step < 3; ++step) ok(mlp_trainer_step(first.get(), data.get(), nullptr));
    return parameters_of(model.get());
  };
  EXPECT_EQ(after_steps(true), after_steps(false));
}

TEST(Resume, RefusesOtherRowsOfTheSameCount) {
  const Problem problem(100, 3, 2);
  const Model model = train(problem.regression(), kShort);
  const Trainer trainer = make_trainer(model, {{"epochs", "8"}});
  Problem one_cell = problem, swapped_targets = problem;
  one_cell.x[151] += 0.001;
  std::swap(swapped_targets.y[0], swapped_targets.y[2]);
  for (const Problem* other : {&one_cell, &swapped_targets})
    EXPECT_TRUE(fails(mlp_trainer_resume(trainer.get(), other->regression().get(), nullptr),
                      MLP_ERROR_DATA, "other rows"));
  // The same values in another type are the same rows.
  const auto x = converted<float>(problem.x);
  const auto same = make<Dataset>(mlp_dataset_create, MLP_FLOAT32, 100, x.data(), 3, 3);
  ok(mlp_dataset_set_targets(same.get(), MLP_FLOAT64, problem.y.data(), 2, 2));
  ok(mlp_trainer_resume(trainer.get(), same.get(), nullptr));
}

TEST(FormatVersion1, RunsResumeAsTheReleaseWouldHave) {
  const std::filesystem::path folder = MLP_SOURCE_DIR "/tests/fixtures/version1";
  const auto rows = make<Dataset>(mlp_dataset_load, (folder / "rows.h5").c_str());
  for (const std::string optimizer : {"adamw", "lbfgs"}) {
    const auto model = make<Model>(mlp_model_load, (folder / (optimizer + "_3_epochs.h5")).c_str());
    const auto expected =
        make<Model>(mlp_model_load, (folder / (optimizer + "_6_epochs.h5")).c_str());
    ok(mlp_trainer_resume(make_trainer(model, {{"epochs", "6"}}).get(), rows.get(), nullptr));
    EXPECT_LT(relative_error(parameters_of(model.get()), parameters_of(expected.get())), 1e-4)
        << optimizer;
    EXPECT_LT(
        relative_error(history(model, "validation_loss"), history(expected, "validation_loss")),
        1e-4);
    EXPECT_STREQ(mlp_schema_class_name(mlp_model_schema(model.get()), 1), "versicolor");
  }
}

}  // namespace
