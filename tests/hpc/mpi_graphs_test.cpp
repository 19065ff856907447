// Graphs and derivatives over several ranks. It is a part of test_mpi.
#include <mlp/mpi.h>

#include "support/results.hpp"

namespace {

using namespace support;

// Rank 0 gets nothing, and the last rank the most.
Probe share_of(const Probe& probe, int rows) {
  int rank = 0, size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const auto start = [&](int of) { return rows * of * (of - 1) / (size * (size - 1)); };
  return probe.cycled(start(rank), start(rank + 1) - start(rank));
}

TEST(GraphsOnRanks, GradientsSumToTheReferences) {
  constexpr int kCopies = 11;
  for (unsigned seed = 1; seed <= 10; ++seed) {
    const RandomModel random(seed);
    mlp_model* const model = random.model.get();
    SCOPED_TRACE(random.nodes);
    const Probe probe = random_probe(model, 3, seed);
    const Results expected = reference_results(model, probe);
    for_each_precision(random.model, [&](double tolerance) {
      const auto trainer = make<Trainer>(mlp_mpi_trainer_create, MPI_COMM_WORLD, model,
                                         options(kProbeSettings).get());
      expect_results(gradient_results(model, trainer.get(), share_of(probe, 3 * kCopies)), expected,
                     kCopies, tolerance);
    });
  }
}

TEST(GraphsOnRanks, TrainOnDerivativesAsInOneProcess) {
  const Model shape = model_of(kEveryNode, "000", "00");
  const Probe all = random_probe(shape.get(), 36, 1);
  const Probe share = share_of(all, 36);
  for (const char* optimizer : {"adamw", "lbfgs"}) {
    const Settings settings = fixed_run({{"optimizer", optimizer},
                                         {"batch", "36"},
                                         {"residual", "1"},
                                         {"layer_norm", "true"},
                                         {"members", "2"},
                                         {"scale", "log"},
                                         {"precision", "float64"}});
    const auto together = make<Model>(mlp_mpi_train, MPI_COMM_WORLD,
                                      share.dataset(shape.get()).get(), options(settings).get());
    EXPECT_LT(relative_error(predict(together, all.x),
                             predict(train(all.dataset(shape.get()), settings), all.x)),
              1e-9)
        << optimizer;
  }
}

TEST(GraphsOnRanks, AHostsStepIsTheSameOnEachRankAsInOneProcess) {
  const Model together = model_of(kEveryNode, "123", "10");
  const auto alone = make<Model>(mlp_model_copy, together.get());
  const Probe all = random_probe(alone.get(), 12, 1);
  const Options settings = options({{"optimizer", "adam"}, {"lr", "0.01"}});
  const auto step = [](const Trainer& trainer, const Probe& rows) {
    for (int count = 0; count < 3; ++count) {
      ok(mlp_trainer_accumulate(trainer.get(), MLP_FLOAT64, rows.rows, rows.x.data(), 3,
                                rows.dy.data(), 2, rows.djacobian.data()));
      ok(mlp_trainer_apply_gradient(trainer.get()));
    }
  };
  step(make<Trainer>(mlp_mpi_trainer_create, MPI_COMM_WORLD, together.get(), settings.get()),
       share_of(all, 12));
  step(make<Trainer>(mlp_trainer_create, alone.get(), settings.get()), all);
  EXPECT_LT(relative_error(parameters_of(together.get()), parameters_of(alone.get())), 1e-10);
}

}  // namespace
