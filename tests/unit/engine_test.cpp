// The engine against the double-precision reference: every instruction set, every routing, both
// precisions, every kind of plan, at sizes around each tile.
#include <numeric>
#include <random>

#include "support/simd.hpp"

#include "blas/blas.hpp"
#include "capi/handles.hpp"
#include "core/team.hpp"
#include "engine/engine.hpp"
#include "plan/routing.hpp"
#include "support/problem.hpp"

namespace {

using mlp::Index;
using namespace support;

struct Case {
  Index rows, inputs;
  std::string hidden;
  Index outputs;
  std::string activation = "relu";
  std::string loss = "cross_entropy";
  double zeros = 0;
  std::string precision = "float32";
};

// Threads as row groups and unit groups, and the most rows in a tile.
struct Grid {
  Index row_groups, unit_groups, tile_rows;
  unsigned by_inputs = 0;  // a bit for each layer
};
constexpr std::array kGrids{Grid{1, 1, 512},          Grid{1, 1, 24},
                            Grid{2, 1, 512},          Grid{1, 2, 512, 0b10010},
                            Grid{1, 2, 512, 0b01101}, Grid{3, 1, 16},
                            Grid{1, 3, 40, 0b11111},  Grid{16, 1, 512},
                            Grid{4, 4, 512, 0b01010}, Grid{1, 16, 512, 0b10110}};

mlp::engine::Plan plan_for(const Grid& grid, Index batch) {
  const Index rows = mlp::ceil_div(batch, grid.row_groups);
  const Index tile = std::min(rows, grid.tile_rows);
  return {
      batch, grid.row_groups, {grid.unit_groups, grid.by_inputs}, tile, mlp::ceil_div(rows, tile)};
}

// Takes steps of `batch` rows on a given grid and returns the summed loss.
double run_steps(mlp_model& model, const mlp_dataset& data, Index batch, const Grid& grid,
                 double rate) {
  const mlp::Binding binding;
  mlp::Network& network = model.network;
  const mlp::BatchSource source{network, binding, data.rows};
  const mlp::engine::Batches batches{mlp::Selection::first(data.rows.count), batch,
                                     data.rows.count};
  const mlp::engine::StepRequest request{source,
                                         model.settings(),
                                         objective_of(model.settings(), network, true),
                                         batches,
                                         {0, batches.count()},
                                         network.parameters,
                                         &model.training->state,
                                         rate};
  const auto learner =
      mlp::engine::engine_for(network.precision()).make_learner(plan_for(grid, batch));
  learner->prepare(request);
  mlp::insist_on_team();  // more threads than cores would otherwise soon give way to one
  return learner->run(request).loss_sum;
}

// Runs `test` with the routes of an OpenBLAS that packs small products, of one that does not, and
// of the option engine=blas.
void for_each_routing(const std::function<void(mlp::EngineChoice)>& test) {
  for (const bool packs : {true, false}) {
    SCOPED_TRACE(packs ? "packing BLAS" : "unpacked BLAS");
    mlp::engine::assume_blas_packs(packs);
    test(mlp::EngineChoice::automatic);
  }
  mlp::engine::assume_blas_packs(std::nullopt);
  test(mlp::EngineChoice::blas);
}

void check_case(const Case& shape) {
  SCOPED_TRACE(mlp::concat(shape.rows, " rows of ", shape.inputs, "-", shape.hidden, "-",
                           shape.outputs, " ", shape.activation, " ", shape.loss, " ",
                           shape.precision));
  const Model initial = make_model(shape.inputs, shape.outputs,
                                   {{"hidden", shape.hidden},
                                    {"activation", shape.activation},
                                    {"loss", shape.loss},
                                    {"precision", shape.precision},
                                    {"optimizer", "sgd"}});
  Numbers start = parameters_of(initial.get());
  const Numbers noise = random_numbers(std::ssize(start), 5);
  for (std::size_t i = 0; i < start.size(); ++i) start[i] += 0.02 * noise[i];  // biases too
  set_parameters(initial, start);
  const Reference reference(initial.get());

  Problem problem(shape.rows, shape.inputs, shape.outputs, 1, shape.zeros);
  for (unsigned seed = 2;
       shape.activation.ends_with("relu") && reference.distance_from_kink(problem.x) < 3e-6;
       ++seed) {
    problem = Problem(shape.rows, shape.inputs, shape.outputs, seed, shape.zeros);
  }
  const bool labelled = shape.loss == "cross_entropy";
  for (double& target : problem.y) target = std::abs(target);
  const Dataset data = labelled ? problem.classification() : problem.regression();
  const Numbers targets = labelled ? problem.one_hot() : problem.y;
  Numbers expected;
  const double loss = reference.loss(problem.x, targets, &expected);
  const double slope = reference.slope_along(noise, problem.x, targets);
  const double norm =
      std::sqrt(std::inner_product(expected.begin(), expected.end(), expected.begin(), 0.0));
  const Numbers predictions = reference.predict(problem.x);

  // A step this long stands far above the rounding of the weights, so it gives the gradient back.
  constexpr double kRate = 1024;
  const double tolerance = shape.precision == "float32" ? 1e-5 : 1e-13;
  for_each_simd_target([&] {
    for_each_routing([&](mlp::EngineChoice engine) {
      initial->settings().engine = engine;
      EXPECT_LT(relative_error(predict(initial, problem.x), predictions), tolerance);
      for (const Grid& grid : kGrids) {
        if (engine == mlp::EngineChoice::blas && grid.unit_groups > 3) continue;
        SCOPED_TRACE(mlp::concat(mlp::name_of(engine), " on ", grid.row_groups, "x",
                                 grid.unit_groups, " by ", grid.tile_rows));
        mlp_model model = *initial;
        // A first step with momentum is a plain one, but goes through the optimizer.
        model.settings().momentum =
            (grid.row_groups + grid.unit_groups + shape.rows) % 2 == 0 ? 0.5 : 0;
        EXPECT_NEAR(
            run_steps(model, *data, shape.rows, grid, kRate) / static_cast<double>(shape.rows),
            loss, tolerance * (1 + std::abs(loss)));
        Numbers gradient = parameters_of(&model);
        for (std::size_t i = 0; i < gradient.size(); ++i)
          gradient[i] = (reference.parameters[i] - gradient[i]) / kRate;
        EXPECT_LT(relative_error(gradient, expected), 2 * tolerance);
        EXPECT_NEAR(std::inner_product(gradient.begin(), gradient.end(), noise.begin(), 0.0), slope,
                    1e-4 * norm + 1e-6);
      }
    });
  });
}

TEST(Gradients, MatchAroundEachRowTile) {
  for (const Index rows : {1, 2, 3, 4, 5, 6, 7, 8, 9, 15, 16, 17, 63, 64, 65, 119, 120, 121, 129}) {
    check_case({rows, 35, "81,20", 3, "relu", "cross_entropy", rows % 2 == 0 ? 0.85 : 0});
  }
}

TEST(Gradients, MatchAroundEachWidth) {
  for (const Index width : {1,  3,  4,  5,  7,  8,   9,   15,  16,  17,  31, 33,
                            48, 63, 64, 65, 96, 112, 127, 128, 129, 241, 257}) {
    const std::string hidden = std::to_string(width);
    check_case({width % 3 == 0 ? 1 : 10, width, hidden + "," + hidden, std::max<Index>(2, width),
                "relu", "cross_entropy", 0.8});
  }
}

// Batches long enough that the columns past a whole cache line go to the thin kernels.
TEST(Gradients, MatchForThinColumns) {
  for (const Index columns : {1, 2, 4, 5, 8, 9, 12}) {
    check_case({131 + columns, 50 + columns, mlp::concat(128 + columns, ",", 48 + columns), columns,
                "tanh", "mse"});
  }
}

TEST(Gradients, MatchForEachActivationAndLoss) {
  for (const char* activation : {"identity", "relu", "leaky_relu", "elu", "sigmoid", "tanh", "gelu",
                                 "gelu_tanh", "silu", "softplus", "mish", "softsign", "sine"}) {
    for (const Index rows : {1, 11}) check_case({rows, 7, "19,70", 5, activation, "mse"});
    check_case({5, 7, "19,6", 5, activation, "mse", 0, "float64"});
  }
  for (const std::string_view loss : names_of(mlp::Loss{})) {
    for (const Index rows : {1, 19}) check_case({rows, 7, "9", 18, "tanh", std::string(loss)});
    check_case({3, 7, "9", 18, "tanh", std::string(loss), 0, "float64"});
  }
}

TEST(Gradients, MatchInFloat64) {
  for (const Index width : {1, 3, 5, 9, 17, 65, 129}) {
    check_case({width == 9 ? 1 : 140 - width, 50 + width, mlp::concat(width + 16, ",", width),
                std::max<Index>(2, width / 8), "relu", "cross_entropy", 0.8, "float64"});
  }
}

TEST(Gradients, MatchOnRandomNetworks) {
  std::mt19937 random(7);
  const auto up_to = [&](unsigned most) { return static_cast<Index>(1 + random() % most); };
  check_case({33, 150, "none", 140, "relu", "cross_entropy", 0.9});
  for (int trial = 0; trial < 8; ++trial) {
    std::string hidden = std::to_string(up_to(200));
    for (Index layer = up_to(4); layer > 1; --layer) hidden += "," + std::to_string(up_to(150));
    check_case({up_to(70), up_to(200), hidden, up_to(40), trial % 2 == 0 ? "relu" : "tanh", "mse",
                0.3 * (trial % 4)});
  }
}

// Several steps with a short last one, so that stale buffers, races and optimizer state would show.
TEST(Plans, AllTakeTheSameSteps) {
  const Problem problem(150, 40, 5, 1, 0.7);
  const Dataset data = problem.classification();
  for (const Settings& settings :
       {Settings{{"optimizer", "sgd"}},
        Settings{{"optimizer", "adamw"}, {"dropout", "0.3"}, {"epsilon", "1e-3"}},
        Settings{{"optimizer", "rmsprop"}, {"clip", "0.1"}, {"l2", "0.01"}, {"epsilon", "1e-3"}}}) {
    const Model initial = make_model(
        40, 5,
        settings |
            Settings{{"hidden", "150,33,70"}, {"activation", "elu"}, {"task", "multiclass"}});
    Numbers expected;
    for (const Grid& grid : kGrids) {
      mlp_model model = *initial;
      run_steps(model, *data, 37, grid, 0.01);
      if (expected.empty()) expected = parameters_of(&model);
      EXPECT_LT(relative_error(parameters_of(&model), expected), 2e-5)
          << grid.row_groups << "x" << grid.unit_groups;
    }
    EXPECT_GT(relative_error(parameters_of(initial.get()), expected), 1e-3);
  }
}

// Where all residuals are zero, the Gauss-Newton matrix is the Hessian of the loss.
TEST(GaussNewton, IsTheHessianAtAPerfectFit) {
  const Model model = make_model(3, 2,
                                 {{"hidden", "5,5"},
                                  {"activation", "silu"},
                                  {"residual", "1"},
                                  {"layer_norm", "true"},
                                  {"precision", "float64"},
                                  {"derivative_weight", "0.7"}});
  Problem problem(300, 3, 2);
  Numbers slopes(300 * 6);
  ok(mlp_jacobian_f64(model.get(), 300, problem.x.data(), 3, problem.y.data(), 2, slopes.data()));
  for (std::size_t i = 0; i < slopes.size(); i += 7) slopes[i] = NAN;
  const Dataset data = problem.regression();
  ok(mlp_dataset_set_derivatives(data.get(), MLP_FLOAT64, slopes.data(), 2, 3));
  const Numbers start = parameters_of(model.get());
  const Index count = std::ssize(start);
  Numbers matrix(count * count);
  const mlp::Network& network = model->network;
  mlp::engine::float64_engine().add_gauss_newton(
      {network, {}, data->rows}, mlp::Selection::first(300), network.parameters,
      objective_of(model->settings(), network, true), {}, {matrix.data(), count});

  const Numbers direction = random_numbers(count, 3);
  Numbers product(count), expected(count), moved(count), gradient(count);
  for (const double step : {1e-5, -1e-5}) {
    for (Index i = 0; i < count; ++i) moved[i] = start[i] + step * direction[i];
    set_parameters(model, moved);
    ok(mlp_trainer_gradient_f64(make_trainer(model).get(), data.get(), nullptr, gradient.data(),
                                count));
    for (Index i = 0; i < count; ++i) expected[i] += gradient[i] / (2 * step);
  }
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < count; ++j)
      product[i] += matrix[std::max(i, j) * count + std::min(i, j)] / 300 * direction[j];
  }
  EXPECT_LT(relative_error(product, expected), 1e-5);
}

TEST(Plans, UseThreadsOnlyWhereTheyPay) {
  const auto plan = [](Index inputs, const char* hidden, Index batch, Index threads) {
    const Model model = make_model(inputs, 10, {{"hidden", hidden}});
    // For a core with 1 MiB of L2 cache and AVX-512.
    return mlp::engine::plan_training({model->network.graph, mlp::Precision::float32, 1 << 20, 16},
                                      batch, threads);
  };
  EXPECT_EQ(plan(4, "10", 1, 16).workers(), 1);
  EXPECT_EQ(plan(784, "256", 64, 2).partition, (mlp::engine::LayerPartition{2, 0b10}));
  EXPECT_EQ(plan(4, "32,16", 10000, 16).row_groups, 16);
  EXPECT_GT(plan(1024, "1024,1024", 4096, 64).workers(), 16);
}

TEST(Plans, NameTheKernelsThatRan) {
  struct Run {
    std::string plan;
    Index blas_calls;
  };
  const auto run = [](Index inputs, const char* hidden, Index outputs, double zeros,
                      mlp::EngineChoice engine) {
    const Problem problem(64, inputs, outputs, 1, zeros);
    const Model model = make_model(inputs, outputs,
                                   {{"hidden", hidden},
                                    {"scale", "none"},
                                    {"threads", "1"},
                                    {"activation", "tanh"},
                                    {"engine", std::string(mlp::name_of(engine))}});
    const Trainer trainer = make_trainer(model);
    const Index before = mlp::blas::gemm_calls();
    ok(mlp_trainer_step(trainer.get(), problem.regression().get(), nullptr));
    return Run{mlp_trainer_plan(trainer.get()), mlp::blas::gemm_calls() - before};
  };
  for_each_routing([&](mlp::EngineChoice engine) {
    for (const Run& one : {run(256, "none", 128, 0.9, engine), run(256, "none", 128, 0, engine),
                           run(20, "48", 3, 0, engine), run(8, "16", 16, 0, engine),
                           run(64, "none", 4, 0, engine)}) {
      EXPECT_EQ(one.plan.find("sgemm") != std::string::npos, one.blas_calls > 0) << one.plan;
      EXPECT_TRUE(engine != mlp::EngineChoice::blas || one.blas_calls > 0);
    }
    const bool skips = engine != mlp::EngineChoice::blas;
    EXPECT_TRUE(run(256, "none", 128, 0.9, engine)
                    .plan.ends_with(skips ? "256x128 zero-skipping" : "256x128 sgemm"));
  });
}

}  // namespace
