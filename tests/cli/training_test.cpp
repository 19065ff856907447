// mlp train, with its checkpoints and signals.
#include <csignal>

#include "cli/tool.hpp"
#include "support/handles.hpp"

namespace {

using support::Outcome;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Train : public support::Tool {
 protected:
  [[nodiscard]] support::Model load(const std::string& name) const {
    return support::make<support::Model>(mlp_model_load, path(name).c_str());
  }
  [[nodiscard]] std::vector<float> weights(const std::string& name) const {
    const support::Model model = load(name);
    std::vector<float> values(mlp_model_parameters(model.get()));
    support::ok(mlp_model_get_parameters(model.get(), values.data(), std::ssize(values)));
    return values;
  }
  [[nodiscard]] std::int64_t epochs(const std::string& name) const {
    return mlp_model_epochs(load(name).get());
  }

  // Starts an endless run, and sends it `signal` once its log has `words`.
  [[nodiscard]] Outcome interrupt(const std::string& flags, const std::string& signal,
                                  const std::string& words = "^epoch") const {
    return shell(": >log; " + kEndless + flags + " 2>log & until grep -q '" + words +
                 "' log || ! kill -0 $!; do sleep 0.01; done; kill -s " + signal + " $!; wait $!");
  }

  const std::string kIris = "mlp train data/iris.csv --threads 1 ";
  const std::string kEndless = kIris + "--epochs 2000000000 --patience 0 ";
};

TEST_F(Train, LearnsTheProjectsDataWithoutFlags) {
  const Outcome iris = run(kIris + "-o iris.h5 --json");
  EXPECT_THAT(iris.err,
              AllOf(HasSubstr("150 rows"), HasSubstr("species"), HasSubstr("classification"),
                    HasSubstr("samples/s"), Not(HasSubstr("\r"))));
  EXPECT_EQ(iris.number("rows"), 150);
  EXPECT_EQ(iris.number("features"), 4);
  EXPECT_EQ(iris.number("epochs"), epochs("iris.h5"));
  for (const char* key : {"loss", "samples_per_second", "fit_seconds", "best_epoch"})
    EXPECT_GT(iris.number(key), 0) << key;
  EXPECT_GT(run("mlp eval iris.h5 data/iris.csv --json").number("accuracy"), 0.93);
  run("mlp train data/diabetes.csv --threads 1 -o diabetes.h5");
  EXPECT_GT(run("mlp eval diabetes.h5 data/diabetes.csv --json").number("r2"), 0.4);
}

TEST_F(Train, EveryOptionOfTheLibraryIsAFlag) {
  const std::string help = run("mlp train --help").out;
  for (std::int64_t option = 0; option < mlp_option_count(); ++option) {
    std::string flag = std::string("--") + mlp_option_name(option) + " ";
    std::replace(flag.begin(), flag.end(), '_', '-');
    EXPECT_THAT(help, HasSubstr(flag));
  }
  run(kIris +
      "-o m.h5 --epochs 2 --hidden 5,6 --optimizer sgd --momentum 0.5 --nesterov --seed -3");
  EXPECT_THAT(run("mlp info m.h5").out,
              AllOf(HasSubstr("4-5-6-3"), HasSubstr("nesterov"), HasSubstr("-3")));
}

TEST(Manual, ListsEveryOptionWithItsDefault) {
  const std::string page = support::read_file(support::source_path("docs/training.md"));
  for (std::int64_t index = 0; index < mlp_option_count(); ++index) {
    EXPECT_THAT(page, HasSubstr(std::string("| `") + mlp_option_name(index) + "` | `" +
                                mlp_option_default(index) + "` |"));
  }
}

TEST_F(Train, APipeADatasetAndTheTableGiveTheSameModel) {
  const std::string flags = " --threads 1 --epochs 2 -o ";
  run("mlp train data/diabetes.csv" + flags + "table.h5");
  run("gzip -c data/diabetes.csv | mlp train -" + flags + "pipe.h5");
  run("mlp convert data/diabetes.csv -o rows.h5 && mlp train rows.h5" + flags + "dataset.h5");
  EXPECT_EQ(weights("pipe.h5"), weights("table.h5"));
  EXPECT_EQ(weights("dataset.h5"), weights("table.h5"));
  EXPECT_THAT(run("mlp info rows.h5").out, AllOf(HasSubstr("442"), HasSubstr("progression")));
  EXPECT_TRUE(fails("mlp train rows.h5 --ignore age -o m.h5", 2, "mlp convert"));
}

TEST_F(Train, FlagsImplyTheTask) {
  write("rows.csv", "x,grade\n1,1\n2,1\n3,2\n4,2\n");
  const std::string train = "mlp train rows.csv --epochs 1 --json -o m.h5 ";
  EXPECT_THAT(run(train).out, HasSubstr("multiclass"));
  EXPECT_THAT(run(train + "--loss mse").out, HasSubstr("regression"));
  write("rows.csv", "x,grade\n1,0.5\n2,0.5\n3,1.5\n4,1.5\n");
  EXPECT_THAT(run(train).out, HasSubstr("regression"));
  EXPECT_THAT(run(train + "--recipe minibatch_sampled --batch 2").out, HasSubstr("multiclass"));
}

TEST_F(Train, ValidatesOnASecondFile) {
  run("awk 'NR % 5 == 1' data/iris.csv | tr , ';' >held.csv");
  const Outcome outcome =
      run(kIris + "--validation held.csv --epochs 5 --patience 5 -o m.h5 --json");
  EXPECT_EQ(outcome.number("training_rows"), 150);
  EXPECT_EQ(outcome.number("validation_rows"), 30);
  EXPECT_NEAR(outcome.number("validation_loss"),
              run("mlp eval m.h5 held.csv --json").number("loss"), 1e-5);
}

TEST_F(Train, RowsCountByTheirWeights) {
  write("w.csv", "x,w,y\n1,3,0.5\n1,1,4.5\n2,1,1.5\n2,0,9.5\n");
  run("mlp train w.csv --weight w --hidden none --optimizer lbfgs --validation 0 --threads 1 -o "
      "m.h5");
  write("x.csv", "x\n1\n");
  EXPECT_NEAR(std::stod(run("mlp predict m.h5 x.csv | tail -1").out), (3 * 0.5 + 4.5) / 4, 0.01);
}

TEST_F(Train, AColumnNearABillionKeepsItsInformation) {
  run("awk 'BEGIN { print \"t,y\"; for (i = 0; i < 200; ++i) printf \"%.3f,%.3f\\n\", 1e9 + i / "
      "100 - 1, 5e8 + i / 50 }' >big.csv");
  run("mlp train big.csv --hidden none --optimizer lbfgs --threads 1 -o m.h5");
  EXPECT_GT(run("mlp eval m.h5 big.csv --json").number("r2"), 0.999);
  EXPECT_NEAR(std::stod(run("mlp predict m.h5 big.csv | tail -1").out), 5e8 + 3.98, 0.05);
}

TEST_F(Train, ResumingEndsAsAnUninterruptedRunDoes) {
  run("awk -F, -v OFS=, '{ print $0, NR == 1 ? \"w\" : NR % 3 }' data/iris.csv >rows.csv");
  const std::string train = "mlp train rows.csv --threads 1 ";
  const std::string flags =
      "--target species --weight w --dropout 0.2 --schedule step --validation 0.2 --patience 50 ";
  run(train + flags + "--epochs 25 -o whole.h5");
  run(train + flags + "--epochs 8 -o m.h5");
  EXPECT_EQ(run(train + "--resume m.h5 --epochs 25 -o m.h5 --json").number("epochs"), 25);
  EXPECT_EQ(weights("m.h5"), weights("whole.h5"));
  EXPECT_EQ(run(train + "--from m.h5 --epochs 3 -o tuned.h5 --json").number("epochs"), 3);
}

TEST_F(Train, FlagsCannotChangeTheColumnsOfAModelThatExists) {
  run(kIris + "--ignore 1 --epochs 1 -o m.h5");
  for (const char* start : {"--from m.h5 ", "--resume m.h5 "}) {
    const std::string again = kIris + start + "--epochs 2 -o next.h5 ";
    run(again + "--ignore 1");
    run(again + "--features 2-4");
    for (const char* flag : {"--ignore 2", "--features 2,3", "--features 1-4", "--categorical 2"})
      EXPECT_TRUE(fails(again + flag, 2, "cannot change the columns")) << flag;
  }
}

TEST_F(Train, EachSignalSavesARunThatResumesExactly) {
  const std::string flags = "--schedule constant --dropout 0.1 ";
  for (const auto& [name, number] :
       {std::pair{"INT", SIGINT}, {"TERM", SIGTERM}, {"USR1", SIGUSR1}}) {
    std::filesystem::remove(path("m.h5"));
    EXPECT_EQ(interrupt(flags + "-o m.h5", name).code, 128 + number) << read("log");
    const std::string total = "--epochs " + std::to_string(epochs("m.h5") + 2);
    run(kIris + "--resume m.h5 -o m.h5 " + total);
    run(kEndless + flags + "-o whole.h5 " + total);
    EXPECT_EQ(weights("m.h5"), weights("whole.h5")) << name;
  }
}

TEST_F(Train, AnUnfinishedRunLeavesTheEarlierModel) {
  run(kIris + "--epochs 1 -o m.h5");
  const std::string earlier = read("m.h5");
  EXPECT_EQ(interrupt("-o m.h5", "TERM").code, 128 + SIGTERM);
  EXPECT_THAT(read("log"), HasSubstr("--resume m.checkpoint.h5"));
  EXPECT_EQ(interrupt("-o m.h5 --checkpoint-every 2", "KILL", "^epoch *4/").code, 128 + SIGKILL);
  EXPECT_EQ(read("m.h5"), earlier);

  const std::int64_t saved = epochs("m.checkpoint2.h5");
  EXPECT_TRUE(saved >= 4 && saved % 2 == 0) << saved;
  run(kIris + "--resume m.checkpoint2.h5 -o m.h5 --epochs " + std::to_string(saved + 1));
  EXPECT_EQ(epochs("m.h5"), saved + 1);
  EXPECT_FALSE(exists("m.checkpoint2.h5"));
}

TEST_F(Train, AnUnfinishedRunLeavesAModelThatWasSavedMeanwhile) {
  const Outcome outcome =
      shell(": >log; " + kEndless + "-o m.h5 2>log & until grep -q ^epoch log || ! kill -0 $!; " +
            "do sleep 0.01; done; " + kIris + "--epochs 1 -o m.h5; kill $!; wait $!");
  EXPECT_EQ(outcome.code, 128 + SIGTERM);
  EXPECT_STREQ(mlp_model_stop_reason(load("m.h5").get()), "epoch_limit");
  EXPECT_STREQ(mlp_model_stop_reason(load("m.checkpoint.h5").get()), "stopped");
  EXPECT_THAT(read("log"), HasSubstr("--resume m.checkpoint.h5"));
}

TEST_F(Train, AnotherRunsCheckpointAndOtherFilesAreLeftAlone) {
  run(kIris + "--epochs 2 -o m.h5 && cp m.h5 m.checkpoint.h5 && cp data/iris.csv other.csv");
  run(kIris + "--epochs 3 --checkpoint-every 1 -o m.h5");
  EXPECT_EQ(epochs("m.checkpoint.h5"), 2);
  EXPECT_FALSE(exists("m.checkpoint2.h5"));
  EXPECT_TRUE(fails(kIris + "-o other.csv", 2, "--force"));
}

TEST_F(Train, DivergenceIsFailedTrainingAndSavesNothing) {
  const std::string train =
      "mlp train data/diabetes.csv --threads 1 --optimizer sgd --checkpoint-every 1 ";
  EXPECT_TRUE(fails(train + "--lr 1e9 -o m.h5", 4, "diverged"));
  EXPECT_FALSE(exists("m.h5"));
  run(train + "--epochs 2 -o m.h5");
  const std::string earlier = read("m.h5");
  EXPECT_TRUE(fails(train + "--lr 1e9 -o m.h5", 4, "diverged"));
  EXPECT_TRUE(fails(train + "--lr 1e9 --epochs 9 --resume m.h5 -o m.h5", 4, "diverged"));
  EXPECT_EQ(read("m.h5"), earlier);
}

TEST_F(Train, AMissedToleranceFailsButKeepsTheWeights) {
  EXPECT_TRUE(fails(kIris + "--recipe per_sample --epochs 2 -o m.h5", 4, "limit"));
  EXPECT_EQ(epochs("m.h5"), 2);
  run(kIris + "--epochs 1 -o m.h5");
  const std::string earlier = read("m.h5");
  EXPECT_TRUE(fails(kIris + "--recipe per_sample --epochs 3 -o m.h5", 4, "m.checkpoint.h5"));
  EXPECT_EQ(read("m.h5"), earlier);
  EXPECT_EQ(epochs("m.checkpoint.h5"), 3);
}

}  // namespace
