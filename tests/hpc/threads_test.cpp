// libmlp's own threads: the team, the engine on it, and the reader of streamed rows. The preset
// "threads" runs these tests under ThreadSanitizer.
#include <omp.h>
#include <sched.h>

#include <future>

#include "core/control_group.hpp"
#include "core/team.hpp"
#include "hpc/short_run.hpp"
#include "support/scratch.hpp"

namespace {

using namespace support;
using mlp::Index;
namespace fs = std::filesystem;

TEST(Team, EachThreadSeesWhatTheOthersWroteBeforeABarrier) {
  std::array<Index, 5> written{};
  std::array<Index, 5> seen{};
  mlp::insist_on_team();
  mlp::run_team(5, [&](const mlp::Member& member) {
    for (Index round = 1; round <= 100; ++round) {
      member.for_each_share([&](Index share) { written[share] = round; });
      member.wait_for_all();
      member.for_each_share([&](Index share) { seen[share] += written[(share + 1) % 5]; });
      member.wait_for_all();
    }
  });
  for (const Index sum : seen) EXPECT_EQ(sum, 5050);
}

TEST(Team, AReaderThreadLeavesTheLeadersPlaceAndTheLeaderStays) {
  if (omp_get_num_places() < 2) GTEST_SKIP();
  const auto allowed = [] {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    return cores;
  };
  const cpu_set_t leader = allowed();
  cpu_set_t reader = std::async(std::launch::async, [&] {
                       mlp::leave_parents_place();
                       return allowed();
                     }).get();
  CPU_AND(&reader, &reader, &leader);
  EXPECT_EQ(CPU_COUNT(&reader), 0);
  const cpu_set_t after = allowed();
  EXPECT_TRUE(CPU_EQUAL(&after, &leader));
}

TEST(ControlGroups, GiveTheTightestLimitAboveTheProcess) {
  const Scratch root;
  const auto put = [&](const std::string& name, const std::string& text) {
    fs::create_directories(fs::path(root.path(name)).parent_path());
    root.write(name, text);
  };
  const mlp::ControlGroups groups(root.path(""));
  put("proc/self/cgroup", "0::/job/step\n");
  put("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  EXPECT_GT(groups.cores(), MLP_MAX_THREADS);
  put("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
  put("sys/fs/cgroup/job/memory.max", "4096\n");
  EXPECT_EQ(groups.cores(), 3);
  EXPECT_EQ(groups.memory_bytes(), 4096);

  put("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/job\n");
  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  put("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "50000\n");
  put("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(groups.cores(), 1);
}

// Small batches make the threads divide the units, and large ones the rows.
TEST(Engine, ThreadsGiveTheResultOfOne) {
  const Problem problem(kRows, kInputs, kOutputs);
  for (const Settings& run : {Settings{{"hidden", "640,512"}, {"batch", "24"}, {"lr", "0.01"}},
                              Settings{{"batch", "480"}, {"momentum", "0.5"}, {"clip", "0.1"}}}) {
    std::vector<Numbers> results;
    for (const char* threads : {"1", "3"}) {
      const Model model = make_model(
          kInputs, kOutputs, short_run(run | Settings{{"threads", threads}, {"epochs", "1"}}));
      const Trainer trainer = make_trainer(model);
      mlp::insist_on_team();
      ok(mlp_trainer_fit(trainer.get(), problem.regression().get(), nullptr));
      EXPECT_EQ(std::string_view(mlp_trainer_plan(trainer.get())).starts_with("1 thread"),
                results.empty());
      results.push_back(predict(model, problem.x));
    }
    EXPECT_LT(relative_error(results[1], results[0]), kRounding);
  }
}

class Streamed : public testing::Test {
 protected:
  static constexpr Index kManyRows = 3000;

  Streamed() { ok(mlp_dataset_save(problem.regression().get(), path.c_str(), 0)); }

  // The budget holds about a third of the rows.
  [[nodiscard]] Dataset open() const {
    return make<Dataset>(mlp_dataset_open, path.c_str(), 80'000, 0, 1);
  }
  // Writes other rows of the same shape into the file itself, as cp does.
  void overwrite() const {
    const std::string other = scratch.path("other.h5");
    ok(mlp_dataset_save(Problem(kManyRows, 8, 2, 7).regression().get(), other.c_str(), 0));
    scratch.write("rows.h5", read_file(other));
    touch();  // the file system's clock may not have moved yet
  }
  void touch() const {
    fs::last_write_time(path, fs::last_write_time(path) + std::chrono::seconds(1));
  }

  const Problem problem{kManyRows, 8, 2};
  const Scratch scratch;
  const std::string path = scratch.path("rows.h5");
  const Settings settings = short_run({{"hidden", "16"},
                                       {"optimizer", "adam"},
                                       {"lr", "0.01"},
                                       {"order", "shuffled"},
                                       {"batch", "50"},
                                       {"epochs", "4"},
                                       {"validation", "0.1"}});
};

TEST_F(Streamed, RowsInOrderTrainAsTheyDoInMemory) {
  const Settings by_row = settings | Settings{{"order", "sequential"},
                                              {"validation", "0"},
                                              {"batch", "1"},
                                              {"optimizer", "sgd"},
                                              {"epochs", "1"}};
  EXPECT_LT(relative_error(predict(train(open(), by_row), problem.x),
                           predict(train(problem.regression(), by_row), problem.x)),
            kRounding);
}

TEST_F(Streamed, ShuffledRowsLearn) {
  EXPECT_GT(metric(train(open(), settings), open(), "r2"), 0.95);
}

TEST_F(Streamed, ARunStoppedWithinAnEpochResumesExactly) {
  const Model first = make_model(8, 2, settings);
  const Trainer trainer = make_trainer(first);
  const auto stop_midway = [](void*, int64_t epoch, double fraction, double) {
    return epoch == 2 && fraction > 0.4 ? 1 : 0;
  };
  ok(mlp_trainer_on_progress(trainer.get(), stop_midway, nullptr));
  ASSERT_EQ(mlp_trainer_fit(trainer.get(), open().get(), nullptr), MLP_STOPPED);
  ASSERT_EQ(mlp_model_epochs(first.get()), 1);
  const std::string saved = scratch.path("model.h5");
  ok(mlp_model_save(first.get(), saved.c_str()));

  const auto resumed = make<Model>(mlp_model_load, saved.c_str());
  ok(mlp_trainer_resume(make_trainer(resumed).get(), open().get(), nullptr));
  const Model whole = train(open(), settings);
  EXPECT_EQ(predict(resumed, problem.x), predict(whole, problem.x));
  EXPECT_EQ(history(resumed, "validation_loss"), history(whole, "validation_loss"));
}

TEST_F(Streamed, AFileOverwrittenInPlaceIsNoticed) {
  const Dataset unread = open();
  const Dataset used = open();
  const Model model = train(used, settings);
  touch();
  EXPECT_EQ(history(train(used, settings)), history(model));
  overwrite();
  for (const Dataset* dataset : {&unread, &used}) {
    EXPECT_TRUE(fails(mlp_trainer_fit(make_trainer(model).get(), dataset->get(), nullptr),
                      MLP_ERROR_FILE, "was changed"));
  }
}

TEST_F(Streamed, AFileReplacedByASaveIsStillRead) {
  const Dataset dataset = open();
  const Numbers expected = history(train(open(), settings));
  ok(mlp_dataset_save(Problem(kManyRows, 8, 2, 7).regression().get(), path.c_str(), 0));
  EXPECT_EQ(history(train(dataset, settings)), expected);
}

}  // namespace
