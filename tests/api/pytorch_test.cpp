// Training against PyTorch's numbers and SciPy's; fixtures/make_pytorch_traces.py makes them.
#include "support/simd.hpp"

#include "support/problem.hpp"
#include "support/trace.hpp"

namespace {

using namespace support;

class Peers : public testing::Test {
 protected:
  Peers() {
    problem.x = trace["/x"];
    problem.y = trace["/targets"];
    problem.labels = converted<std::int32_t>(trace["/labels"]);
  }

  Trace trace{"pytorch.h5"};
  Problem problem{23, 4, 3};
  Settings plain{{"scale", "none"}, {"target_scale", "none"}, {"validation", "0"},
                 {"patience", "0"}, {"order", "sequential"},  {"schedule", "constant"},
                 {"l2", "0"},       {"dropout", "0"}};
};

TEST_F(Peers, EveryActivationLossOptimizerAndScheduleFollowsPyTorch) {
  int runs = 0;
  for (const std::string& name : trace.array_names()) {
    if (name.find("runs/") == std::string::npos) continue;
    ++runs;
    SCOPED_TRACE(trace.text(name, "settings"));
    Settings settings = plain | Settings{{"hidden", "5"}};
    std::istringstream words(trace.text(name, "settings"));
    for (std::string option; words >> option;) words >> settings[option];
    const Numbers expected = trace[name];
    const auto epochs = std::stoi(settings["epochs"]);
    const Dataset data =
        settings["loss"] == "cross_entropy" ? problem.classification() : problem.regression();
    for_each_simd_target([&] {
      const Model model = make_model(4, 3, settings);
      set_parameters(model, trace["/initial"]);
      ok(mlp_trainer_fit(make_trainer(model).get(), data.get(), nullptr));
      const auto rates = expected.begin() + epochs;
      EXPECT_LT(relative_error(history(model), {expected.begin(), rates}), 2e-6);
      EXPECT_LT(relative_error(history(model, "learning_rate"), {rates, rates + epochs}), 1e-12);
      EXPECT_LT(relative_error(parameters_of(model.get()), {rates + epochs, expected.end()}), 2e-6);
    });
  }
  EXPECT_EQ(runs, 33);
}

TEST_F(Peers, LbfgsReachesSciPysMinimum) {
  const Dataset data = problem.classification();
  const Model model = train(
      data,
      plain |
          Settings{{"hidden", "none"}, {"optimizer", "lbfgs"}, {"l2", "0.05"}, {"epochs", "100"}});
  EXPECT_STREQ(mlp_model_stop_reason(model.get()), "no_improvement");
  EXPECT_LT(mlp_model_epochs(model.get()), 40);
  double objective = 0;
  std::vector<float> gradient(15);
  ok(mlp_trainer_gradient(make_trainer(model).get(), data.get(), &objective, gradient.data(), 15));
  EXPECT_NEAR(objective, trace.attribute("/scipy_minimum", "objective"), 1e-6);
  EXPECT_LT(relative_error(parameters_of(model.get()), trace["/scipy_minimum"]), 3e-3);
}

}  // namespace
