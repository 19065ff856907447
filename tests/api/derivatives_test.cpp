// Derivatives of graphs, against PyTorch and against hyper-dual numbers.
#include <thread>

#include "support/results.hpp"
#include "support/simd.hpp"
#include "support/trace.hpp"

namespace {

using namespace support;

Results all_results(const Model& model, const Probe& probe, const Settings& settings = {}) {
  Results results = row_results(model.get(), probe);
  results.merge(
      gradient_results(model.get(), make_trainer(model, kProbeSettings | settings).get(), probe));
  return results;
}

TEST(Derivatives, MatchPyTorchsDoubleBackward) {
  const Trace trace("derivatives.h5");
  ASSERT_EQ(trace.array_names().size(), 37);
  for (const std::string& name : trace.array_names()) {
    SCOPED_TRACE(trace.text(name, "nodes"));
    const Model model = model_of(trace.text(name, "nodes"), trace.text(name, "inputs"),
                                 trace.text(name, "outputs"));
    const Numbers stored = trace[name];
    auto next = stored.begin();
    const auto take = [&](std::int64_t count) {
      if (count > stored.end() - next) throw std::length_error("the fixture is too short");
      next += count;
      return Numbers(next - count, next);
    };
    set_parameters(model, take(mlp_model_parameters(model.get())));
    const std::int64_t inputs = mlp_model_inputs(model.get());
    const std::int64_t outputs = mlp_model_outputs(model.get());
    const Probe probe{3,
                      take(3 * inputs),
                      take(3 * inputs),
                      take(3 * outputs),
                      take(3 * outputs * inputs),
                      take(3 * outputs),
                      take(3 * outputs * inputs)};
    for (const auto& [result, values] : all_results(model, probe))
      EXPECT_LT(relative_error(values, take(std::ssize(values))), 1e-10) << result;
    EXPECT_EQ(next, stored.end());
  }
}

TEST(Derivatives, OfRandomGraphsMatchTheReferenceOnEveryTarget) {
  for (unsigned seed = 1; seed <= 40; ++seed) {
    const RandomModel random(seed);
    const Model& model = random.model;
    SCOPED_TRACE(random.nodes);
    const Probe three = random_probe(model.get(), 3, seed);
    const Probe one = three.cycled(0, 1);
    const Results of_three = reference_results(model.get(), three);
    const Results of_one = reference_results(model.get(), one);
    for_each_precision(model, [&](double tolerance) {
      for_each_simd_target([&] {
        expect_results(all_results(model, one), of_one, 1, tolerance);
        for (const int copies : {1, 7})
          expect_results(all_results(model, three.cycled(0, 3 * copies)), of_three, copies,
                         tolerance);
      });
    });
  }
}

TEST(Derivatives, OfLargeBatchesMatchTheReferenceOnOneThreadAndTwo) {
  constexpr int kCopies = 201;
  for (unsigned seed = 41; seed <= 52; ++seed) {
    const RandomModel random(seed);
    const mlp_model* const model = random.model.get();
    SCOPED_TRACE(random.nodes);
    const Probe three = random_probe(model, 3, seed);
    const Probe many = three.cycled(0, 3 * kCopies);
    const Results expected = reference_results(model, three);
    for_each_precision(random.model, [&](double tolerance) {
      for (const int threads : {1, 2}) {
        Results results = all_results(
            random.model, many,
            {{"threads", std::to_string(threads)}, {"engine", seed % 3 == 0 ? "blas" : "auto"}});
        expect_results(results, expected, kCopies, tolerance);
        // All three from one call.
        for (const char* name : {"y", "jacobian", "hessian"}) std::ranges::fill(results[name], NAN);
        ok(mlp_predict_dataset_ex(model, many.dataset(model).get(), 0, many.rows,
                                  results["y"].data(), mlp_model_outputs(model), nullptr, nullptr,
                                  results["jacobian"].data(), results["hessian"].data(),
                                  mlp_model_inputs(model), threads));
        expect_results(results, expected, kCopies, tolerance);
      }
    });
  }
}

class EveryNode : public testing::Test {
 protected:
  const Model model = model_of(kEveryNode, "123", "10");
  Probe probe = random_probe(model.get(), 5, 1);
  const Results expected = reference_results(model.get(), probe);
};

TEST_F(EveryNode, FloatArraysGetValueJacobianAndHessianFromOneCall) {
  const auto x = converted<float>(probe.x);
  for_each_precision(model, [&](double /*tolerance*/) {
    std::vector<float> y(5 * 2), jacobian(5 * 6), hessian(5 * 18);
    ok(mlp_hessian(model.get(), 5, x.data(), 3, y.data(), 2, jacobian.data(), hessian.data()));
    expect_results({{"y", converted<double>(y)},
                    {"jacobian", converted<double>(jacobian)},
                    {"hessian", converted<double>(hessian)}},
                   expected, 1, 1e-4);
  });
}

TEST_F(EveryNode, TheScaleOfAdjointsCostsNoAccuracy) {
  for_each_precision(model, [&](double tolerance) {
    for (const double factor : {1e-60, 1e60}) {
      Probe scaled = probe;
      for (Numbers* array : {&scaled.dy, &scaled.djacobian, &scaled.direction}) {
        for (double& value : *array) value *= factor;
      }
      Results results = all_results(model, scaled);
      for (const char* name : {"host", "vjp", "jvp", "hvp"}) {
        for (double& value : results[name]) value /= factor;
      }
      expect_results(results, expected, 1, tolerance);
    }
  });
}

TEST_F(EveryNode, AHostsGradientAddsUpOverCallsAndItsStepDescends) {
  const Trainer trainer = make_trainer(model, {{"optimizer", "sgd"}, {"lr", "0.01"}});
  const auto accumulate = [&] {
    for (std::int64_t row = 0; row < probe.rows; ++row) {
      const Probe one = probe.cycled(row, 1);
      ok(mlp_trainer_accumulate(trainer.get(), MLP_FLOAT64, 1, one.x.data(), 3, one.dy.data(), 2,
                                nullptr));
    }
    ok(mlp_trainer_accumulate(trainer.get(), MLP_FLOAT64, 5, probe.x.data(), 3, nullptr, 2,
                              probe.djacobian.data()));
  };
  Numbers moved = parameters_of(model.get()), gradient(moved.size());
  accumulate();
  ok(mlp_trainer_take_gradient(trainer.get(), gradient.data(), std::ssize(gradient)));
  expect_results({{"host", gradient}}, expected, 1, 1e-10);
  accumulate();
  ok(mlp_trainer_apply_gradient(trainer.get()));
  for (std::size_t i = 0; i < moved.size(); ++i) moved[i] -= 0.01 * gradient[i];
  EXPECT_LT(relative_error(parameters_of(model.get()), moved), 1e-14);
}

TEST_F(EveryNode, ManyThreadsDifferentiateOneModelAtOnce) {
  std::vector<Results> results(8);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (int at = 0; at < 8; ++at) {
      threads.emplace_back([&, at] {
        for (int round = 0; round < 100; ++round)
          results[at] = row_results(model.get(), probe.cycled(0, 5 * (at + 1)));
      });
    }
  }
  for (int at = 0; at < 8; ++at) expect_results(results[at], expected, at + 1, 1e-10);
}

TEST_F(EveryNode, BadDerivativesAreRefusedByTheirCause) {
  const Dataset data = probe.dataset(model.get());
  EXPECT_TRUE(
      fails(mlp_dataset_set_derivatives(data.get(), MLP_FLOAT64, probe.derivatives.data(), 3, 2),
            MLP_ERROR_DATA, "shape (3, 2)"));
  const Trainer trainer = make_trainer(model);
  probe.derivatives[6 + 3 + 2] = probe.djacobian[7] = INFINITY;
  EXPECT_TRUE(fails(mlp_trainer_fit(trainer.get(), data.get(), nullptr), MLP_ERROR_DATA,
                    "in row 1 is infinite"));
  EXPECT_TRUE(fails(mlp_trainer_step(trainer.get(), data.get(), nullptr), MLP_ERROR_DATA,
                    "in row 1 is infinite"));
  EXPECT_TRUE(fails(mlp_trainer_accumulate(trainer.get(), MLP_FLOAT64, 5, probe.x.data(), 3,
                                           nullptr, 2, probe.djacobian.data()),
                    MLP_ERROR_DATA, "row 1 of djacobian"));
}

TEST(Derivatives, ByACategoryMustBeUnknown) {
  Numbers x{0.5, 0, 1.5, 1}, y{1, 2}, derivatives{1, NAN, 1, 0};
  const auto data = make<Dataset>(mlp_dataset_create, MLP_FLOAT64, 2, x.data(), 2, 2);
  EXPECT_TRUE(fails(mlp_dataset_set_derivatives(data.get(), MLP_FLOAT64, derivatives.data(), 1, 2),
                    MLP_ERROR_ARGUMENT, "targets"));
  ok(mlp_dataset_set_targets(data.get(), MLP_FLOAT64, y.data(), 1, 1));
  ok(mlp_dataset_set_derivatives(data.get(), MLP_FLOAT64, derivatives.data(), 1, 2));
  const auto schema = make<Schema>(mlp_schema_create);
  const std::array gases{"argon", "neon"};
  ok(mlp_schema_add_column(schema.get(), "T", nullptr, 0, 0));
  ok(mlp_schema_add_column(schema.get(), "gas", gases.data(), 2, 0));
  ok(mlp_dataset_set_schema(data.get(), schema.get()));
  const Model model =
      make<Model>(mlp_model_create_for, data.get(), options(fixed_run({{"epochs", "1"}})).get());
  const Trainer trainer = make_trainer(model);
  EXPECT_TRUE(fails(mlp_trainer_fit(trainer.get(), data.get(), nullptr), MLP_ERROR_DATA,
                    "that column is categorical"));
  derivatives[3] = NAN;
  ok(mlp_trainer_fit(trainer.get(), data.get(), nullptr));
}

TEST(Derivatives, TeachWhatTheValuesAloneCannot) {
  // At these points a sine is 0, and only its slopes tell of it.
  const double pi = std::acos(-1.0);
  const Numbers x{0, pi, 2 * pi}, y{0, 0, 0}, slopes{1, -1, 1};
  const auto data = make<Dataset>(mlp_dataset_create, MLP_FLOAT64, 3, x.data(), 1, 1);
  ok(mlp_dataset_set_targets(data.get(), MLP_FLOAT64, y.data(), 1, 1));
  ok(mlp_dataset_set_derivatives(data.get(), MLP_FLOAT64, slopes.data(), 1, 1));
  for (const char* optimizer : {"soap", "lbfgs"}) {
    const Model model = train(data, fixed_run({{"optimizer", optimizer}, {"epochs", "400"}}));
    EXPECT_LT(metric(model, data, "derivative_rmse"), 0.01) << optimizer;
    EXPECT_GT(predict(model, {pi / 2})[0], 0.5) << optimizer;
  }
}

}  // namespace
