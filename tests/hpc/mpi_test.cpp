// libmlp_mpi against one process. Every rank runs every test.
#include <mlp/mpi.h>

#include <filesystem>

#include "client/processes.hpp"
#include "hpc/short_run.hpp"
#include "support/scratch.hpp"
#include "support/simd.hpp"

namespace {

using namespace support;

class Ranks : public testing::Test {
 protected:
  Ranks() {
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &size);
    path.resize(4096);
    MPI_Bcast(path.data(), static_cast<int>(path.size()), MPI_CHAR, 0, world);
    path.resize(path.find('\0'));
    // Each run of rows gets a mean of its own, so that a scaling fitted to one share would show.
    for (int row = 0; row < kRows; ++row) {
      all.x[row * kInputs] += row * 0.1;
      all.y[row * kOutputs] += row * 0.01;
    }
  }
  ~Ranks() override { MPI_Barrier(world); }

  // The rows from `begin` to `end`.
  [[nodiscard]] Dataset rows(int begin, int end) const {
    auto made = make<Dataset>(mlp_dataset_create, MLP_FLOAT64, end - begin,
                              all.x.data() + begin * kInputs, kInputs, kInputs);
    ok(mlp_dataset_set_targets(made.get(), MLP_FLOAT64, all.y.data() + begin * kOutputs, kOutputs,
                               kOutputs));
    return made;
  }
  [[nodiscard]] Dataset equal_share() const {
    return rows(rank * kRows / size, (rank + 1) * kRows / size);
  }
  // Rank 0 has nothing, and the last rank the most.
  [[nodiscard]] Dataset uneven_share() const {
    const auto start = [&](int of) { return kRows * of * (of - 1) / (size * (size - 1)); };
    return rows(start(rank), start(rank + 1));
  }
  // The rows in the order in which the sequential batches of equal shares hold them.
  [[nodiscard]] Problem interleaved() const {
    Problem ordered = all;
    const int run = kBatch / size;
    for (int to = 0; to < kRows; ++to) {
      const int from = to % kBatch / run * (kRows / size) + to / kBatch * run + to % run;
      std::copy_n(&all.x[from * kInputs], kInputs, &ordered.x[to * kInputs]);
      std::copy_n(&all.y[from * kOutputs], kOutputs, &ordered.y[to * kOutputs]);
    }
    return ordered;
  }
  void save_rows() const {
    ok(mlp_mpi_agree(
        world, rank == 0 ? mlp_dataset_save(all.regression().get(), path.c_str(), 0) : MLP_OK));
  }

  [[nodiscard]] Model train_together(const Dataset& share, const Settings& settings) const {
    return make<Model>(mlp_mpi_train, world, share.get(), options(settings).get());
  }
  [[nodiscard]] Trainer group_trainer(const Model& model, const Settings& changes = {}) const {
    return make<Trainer>(mlp_mpi_trainer_create, world, model.get(), options(changes).get());
  }

  void expect_same_on_all_ranks(const Model& model) const {
    Numbers first = predict(model, all.x);
    MPI_Bcast(first.data(), static_cast<int>(first.size()), MPI_DOUBLE, 0, world);
    EXPECT_EQ(relative_error(predict(model, all.x), first), 0);
  }
  void expect_match(const Model& together, const Problem& whole, const Settings& settings) const {
    const Model alone = train(whole.regression(), settings);
    EXPECT_LT(relative_error(predict(together, all.x), predict(alone, all.x)), kRounding);
    EXPECT_LT(relative_error(history(together), history(alone)), kRounding);
    expect_same_on_all_ranks(together);
  }
  // Rank `culprit` gives `own`; the others learn that it failed, and why.
  void expect_failure(mlp_status status, int culprit, mlp_status own,
                      const std::string& words) const {
    EXPECT_TRUE(fails(status, rank == culprit ? own : MLP_ERROR_GROUP, words));
    if (rank == culprit) return;
    EXPECT_TRUE(fails(status, MLP_ERROR_GROUP, "rank " + std::to_string(culprit)));
  }

  MPI_Comm world = MPI_COMM_WORLD;
  int rank = 0;
  int size = 0;
  Problem all{kRows, kInputs, kOutputs};
  Scratch scratch;
  std::string path = scratch.path("file.h5");  // rank 0's, on every rank
};

TEST_F(Ranks, StayIdenticalOnMixedCpus) {
  const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  use_simd_target(targets[rank % targets.size()]);
  for (const Settings& settings :
       {Settings{{"optimizer", "lbfgs"}, {"epochs", "300"}, {"l2", "1e-4"}},
        Settings{{"optimizer", "adam"}, {"clip", "0.01"}, {"epochs", "5"}},
        Settings{{"optimizer", "soap"}, {"epochs", "5"}}}) {
    const Model model = train_together(
        equal_share(),
        settings | Settings{{"hidden", "9,7"}, {"activation", "tanh"}, {"validation", "0"}});
    Numbers first = parameters_of(model.get());
    MPI_Bcast(first.data(), static_cast<int>(first.size()), MPI_DOUBLE, 0, world);
    EXPECT_EQ(parameters_of(model.get()), first) << settings.at("optimizer");
    EXPECT_LT(history(model).back(), history(model).front());
  }
  use_simd_target(0);
}

TEST_F(Ranks, MatchOneProcessOnTheSameBatches) {
  for (const Settings& changes :
       {Settings{},
        {{"hidden", "24"}},  // few enough weights to sum in shared memory
        {{"threads", "2"}, {"momentum", "0.5"}, {"l2", "0.01"}, {"clip", "0.5"}},
        {{"optimizer", "adam"}, {"lr", "0.002"}, {"epsilon", "1e-5"}}}) {
    expect_match(train_together(equal_share(), short_run(changes)), interleaved(),
                 short_run(changes));
  }
}

TEST_F(Ranks, UnevenAndEmptySharesCountByTheirRows) {
  for (const char* optimizer : {"sgd", "lbfgs"}) {
    const Settings settings =
        short_run({{"batch", std::to_string(kRows)}, {"optimizer", optimizer}});
    expect_match(train_together(uneven_share(), settings), all, settings);
  }
}

TEST_F(Ranks, AgreeUnderTheDefaults) {
  expect_same_on_all_ranks(train_together(uneven_share(), {{"epochs", "20"}}));
}

TEST_F(Ranks, StepsAndGradientsAreOverAllRows) {
  const Model alone = make_model(kInputs, kOutputs, short_run());
  const Model together = make_model(kInputs, kOutputs, short_run({{"seed", std::to_string(rank)}}));
  const auto work = [](const Trainer& trainer, const Dataset& batch, const Model& model) {
    ok(mlp_trainer_fit_scaling(trainer.get(), batch.get()));
    ok(mlp_trainer_step(trainer.get(), batch.get(), nullptr));
    std::vector<float> gradient(mlp_model_parameters(model.get()));
    double loss = 0;
    ok(mlp_trainer_gradient(trainer.get(), batch.get(), &loss, gradient.data(),
                            std::ssize(gradient)));
    gradient.push_back(static_cast<float>(loss));
    return converted<double>(gradient);
  };
  EXPECT_LT(relative_error(work(group_trainer(together, {{"seed", "0"}}), uneven_share(), together),
                           work(make_trainer(alone), all.regression(), alone)),
            kRounding);
}

TEST_F(Ranks, ResumeFromOneRanksStopIsBitIdentical) {
  const Settings settings = short_run({{"optimizer", "adam"},
                                       {"lr", "0.002"},
                                       {"order", "shuffled"},
                                       {"dropout", "0.1"},
                                       {"validation", "0.2"},
                                       {"epochs", "5"}});
  const Dataset share = uneven_share();
  const Model first = make_model(kInputs, kOutputs, settings);
  const Trainer trainer = group_trainer(first);
  ok(mlp_trainer_set_checkpoint(trainer.get(), path.c_str(), 100));
  const auto stop = [](void*, int64_t epoch, double, double) { return epoch == 2 ? 1 : 0; };
  if (rank == size - 1) ok(mlp_trainer_on_epoch(trainer.get(), stop, nullptr));
  EXPECT_EQ(mlp_trainer_fit(trainer.get(), share.get(), nullptr), MLP_STOPPED);

  const auto resumed = make<Model>(mlp_mpi_model_load, world, rank == 0 ? path.c_str() : nullptr);
  EXPECT_EQ(mlp_model_epochs(resumed.get()), 2);
  ok(mlp_trainer_resume(group_trainer(resumed).get(), share.get(), nullptr));
  EXPECT_EQ(relative_error(parameters_of(resumed.get()),
                           parameters_of(train_together(share, settings).get())),
            0);
}

TEST_F(Ranks, ReadTheirOwnSharesOfAFile) {
  save_rows();
  const auto share = make<Dataset>(mlp_mpi_dataset_open, world, path.c_str(), 0);
  EXPECT_EQ(mlp_dataset_rows(share.get()), kRows / size);
  expect_match(train_together(share, short_run()), interleaved(), short_run());
}

TEST_F(Ranks, OneMayStreamWhileTheOthersDoNot) {
  save_rows();
  const auto share =
      make<Dataset>(mlp_mpi_dataset_open, world, path.c_str(), rank == 1 ? 50000 : 0);
  const Settings settings = short_run({{"optimizer", "lbfgs"}});
  expect_match(train_together(share, settings), all, settings);
  expect_same_on_all_ranks(train_together(share, {{"epochs", "3"}}));
}

TEST_F(Ranks, SplitCommunicatorsTrainApart) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(world, rank % 2, rank, &half);
  const Settings settings = short_run({{"seed", std::to_string(rank % 2)}});
  const auto model = make<Model>(mlp_mpi_train, half, rows(0, rank < 2 ? kRows : 0).get(),
                                 options(settings).get());
  const Model alone = train(all.regression(), settings);
  EXPECT_LT(relative_error(parameters_of(model.get()), parameters_of(alone.get())), kRounding);
  MPI_Comm_free(&half);
}

TEST_F(Ranks, ReceiveAModelFromAnyRoot) {
  const Model own = train(all.regression(), short_run());
  mlp_model* model = rank == 1 ? own.get() : nullptr;
  ok(mlp_mpi_model_broadcast(world, 1, &model));
  const Model received(rank == 1 ? nullptr : model);
  EXPECT_EQ(relative_error(parameters_of(model), parameters_of(own.get())), 0);
  EXPECT_NE(mlp_mpi_model_broadcast(world, rank, &model), MLP_OK);
}

TEST_F(Ranks, AllLearnOfOneRanksFailure) {
  save_rows();
  const bool culprit = rank == 1;
  mlp_dataset* dataset = nullptr;
  expect_failure(mlp_mpi_dataset_open(world, culprit ? "absent.h5" : path.c_str(), 0, &dataset), 1,
                 MLP_ERROR_FILE, "absent.h5");
  EXPECT_EQ(dataset, nullptr);

  mlp_model* model = nullptr;
  const Dataset share = equal_share();
  expect_failure(mlp_mpi_train(world, culprit ? nullptr : share.get(), nullptr, &model), 1,
                 MLP_ERROR_ARGUMENT, "null");
  expect_failure(mlp_mpi_train(world, share.get(), nullptr, culprit ? nullptr : &model), 1,
                 MLP_ERROR_ARGUMENT, "null");
  expect_failure(mlp_mpi_model_load(world, "absent.h5", &model), 0, MLP_ERROR_FILE, "absent.h5");
  EXPECT_TRUE(fails(mlp_mpi_train(MPI_COMM_NULL, share.get(), nullptr, &model), MLP_ERROR_ARGUMENT,
                    "MPI_COMM_NULL"));

  const Model stepped = make_model(kInputs, kOutputs, short_run());
  const Trainer trainer = group_trainer(stepped);
  expect_failure(mlp_trainer_fit(trainer.get(), culprit ? nullptr : share.get(), nullptr), 1,
                 MLP_ERROR_ARGUMENT, "null");
  expect_failure(
      mlp_trainer_step_targets(trainer.get(), MLP_FLOAT64, 4, culprit ? nullptr : all.x.data(),
                               kInputs, all.y.data(), kOutputs, nullptr),
      1, MLP_ERROR_ARGUMENT, "null");
  all.x.back() = std::nan("");
  expect_failure(mlp_trainer_step(trainer.get(), share.get(), nullptr), size - 1, MLP_ERROR_DATA,
                 "NaN");
  expect_failure(mlp_mpi_train(world, share.get(), nullptr, &model), size - 1, MLP_ERROR_DATA,
                 "NaN");
  EXPECT_EQ(model, nullptr);
}

TEST_F(Ranks, AllReturnFromAFailedRun) {
  const Dataset share = equal_share();
  const Model wild = make_model(kInputs, kOutputs, short_run({{"lr", "1e9"}}));
  EXPECT_EQ(mlp_trainer_fit(group_trainer(wild).get(), share.get(), nullptr), MLP_ERROR_DIVERGED);

  const Model model = make_model(kInputs, kOutputs, short_run());
  const Trainer trainer = group_trainer(model);
  ok(mlp_trainer_set_checkpoint(trainer.get(), path.c_str(), 1));
  const auto remove_folder = [](void* file, int64_t, double, double) {
    std::filesystem::remove_all(std::filesystem::path(static_cast<char*>(file)).parent_path());
    return 0;
  };
  if (rank == 0) ok(mlp_trainer_on_epoch(trainer.get(), remove_folder, path.data()));
  expect_failure(mlp_trainer_fit(trainer.get(), share.get(), nullptr), 0, MLP_ERROR_FILE,
                 "file.h5");
}

// The last rank fails before each collective call in turn, and once inside one.
TEST_F(Ranks, AllLeaveAPhaseWhereverOneFails) {
  mlp::client::Processes group{rank, size};
  group.reduce = [](void*, void* values, int64_t count, mlp_type, mlp_reduction reduction) {
    return MPI_Allreduce(MPI_IN_PLACE, values, static_cast<int>(count), MPI_DOUBLE,
                         reduction == MLP_SUM ? MPI_SUM : MPI_MAX, MPI_COMM_WORLD);
  };
  const Dataset share = equal_share();
  for (int place = 0; place < 5; ++place) {
    const auto fails_at = [&](int here) { return here == place && rank == size - 1; };
    const auto pass = [&](int here) {
      if (fails_at(here)) throw mlp::client::Error(MLP_ERROR_ARGUMENT, "dataset");
    };
    const mlp_status status = group.run([&] {
      const Model model = make_model(kInputs, kOutputs, short_run());
      pass(0);
      const Trainer trainer = group_trainer(model);
      pass(1);
      ok(mlp_trainer_fit(trainer.get(), fails_at(2) ? nullptr : share.get(), nullptr));
      pass(3);
      EXPECT_EQ(group.combine(1, MLP_SUM), size);
      pass(4);
      return MLP_OK;
    });
    expect_failure(status, size - 1, MLP_ERROR_ARGUMENT, "dataset");
  }
}

TEST_F(Ranks, RefuseToDisagreeOnTheRun) {
  for (const auto& change :
       Settings{{"hidden", "7"}, {"batch", "60"}, {"epochs", "3"}, {"lr", "0.01"}}) {
    const Options settings = options(short_run(rank == 1 ? Settings{change} : Settings{}));
    mlp_model* model = nullptr;
    EXPECT_TRUE(fails(mlp_mpi_train(world, equal_share().get(), settings.get(), &model),
                      MLP_ERROR_ARGUMENT, "differ"))
        << change.first;
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (!fails(mlp_mpi_agree(MPI_COMM_WORLD, MLP_OK), MLP_ERROR_ARGUMENT, "MPI_Init")) return 1;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  testing::InitGoogleTest(&argc, argv);
  const int result = RUN_ALL_TESTS();
  MPI_Finalize();
  return result;
}
