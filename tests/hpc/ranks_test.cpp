// mlp train under mpirun.
#include <cmath>
#include <csignal>

#include "cli/tool.hpp"

namespace {

class Launched : public support::Tool {
 protected:
  static std::string on(int ranks, const std::string& command) {
    return MLP_MPIRUN + std::to_string(ranks) + " " + command;
  }
  // Two ranks run `command`, but the second runs `prelude` first.
  [[nodiscard]] std::string second_rank(const std::string& prelude,
                                        const std::string& command) const {
    return on(2, "sh " + write("rank.sh", "if [ $OMPI_COMM_WORLD_RANK = 1 ]; then " + prelude +
                                              "\nfi; exec " + command));
  }
  static std::size_t count(const std::string& text, const std::string& word) {
    const std::size_t at = text.find(word);
    return at == std::string::npos ? 0 : 1 + count(text.substr(at + 1), word);
  }
};

TEST_F(Launched, TablesAndDatasetsTrainAsInOneProcess) {
  // Iris is sorted by class, so no rank's rows alone would give this loss.
  const std::string flags = " --batch 150 --epochs 20 --validation 0 --json -o m.h5";
  const double alone = run("mlp train data/iris.csv" + flags).number("loss");
  run("mlp convert data/iris.csv -o iris.h5");
  for (const std::string data : {"data/iris.csv", "iris.h5"}) {
    const support::Outcome together = run("rm m.h5; " + on(4, "mlp train " + data + flags));
    EXPECT_NEAR(together.number("loss"), alone, 1e-4);
    EXPECT_EQ(together.number("rows"), 150);
    EXPECT_EQ(count(together.out + together.err, "\"loss\"") + count(together.err, "Saved:"), 2);
    EXPECT_TRUE(exists("m.h5"));
  }
}

TEST_F(Launched, MoreRanksThanRowsStillTrain) {
  write("two.csv", "x,y\n1,0.5\n2,1.5\n3,\n");
  const support::Outcome outcome =
      run(on(3, "mlp train two.csv --task regression --epochs 5 --json -o m.h5"));
  EXPECT_EQ(outcome.number("rows"), 3);
  EXPECT_EQ(outcome.number("training_rows"), 2);
}

TEST_F(Launched, FoldsScoreEveryRowOnce) {
  const support::Outcome outcome = run(
      on(4,
         "mlp train data/iris.csv --folds 3 --hidden 8 --activation tanh --optimizer adamw --lr "
         "0.03 --batch 32 --epochs 30 --validation 0 --json -o m.h5"));
  EXPECT_THAT(outcome.out, testing::HasSubstr("\"cross_validation\":{\"rows\":150,"));
  EXPECT_GT(outcome.number("accuracy"), 0.9);
}

TEST_F(Launched, ASignalToOneRankCheckpointsAllAndTheRunResumes) {
  const std::string train =
      "mlp train data/iris.csv --validation data/iris.csv --patience 0 --schedule constant --json ";
  const std::string watch = "(until [ -e m.h5 ]; do sleep 0.01; done; kill -USR1 $$) &";
  const support::Outcome stopped =
      shell(second_rank(watch, train + "--epochs 1000000 --checkpoint-every 5 -o m.h5"));
  ASSERT_EQ(stopped.code, 128 + SIGUSR1) << stopped.err;
  const std::string epochs =
      "--epochs " + std::to_string(std::lround(stopped.number("epochs")) + 5);
  EXPECT_EQ(run(on(2, train + epochs + " --resume m.h5 -o m.h5")).number("loss"),
            run(on(2, train + epochs + " -o whole.h5")).number("loss"));
}

TEST_F(Launched, OneRanksFailureEndsAllWithOneMessage) {
  const support::Outcome outcome =
      shell(second_rank("mkdir empty; cd empty", "mlp train data/iris.csv -o m.h5"));
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("mlp: error: rank 1: .*iris.csv"));
  EXPECT_EQ(count(outcome.err, "mlp: error"), 1);
  EXPECT_FALSE(exists("m.h5"));
  EXPECT_TRUE(fails(on(2, "mlp train data/iris.csv -o absent/m.h5"), 2, "absent"));
  EXPECT_TRUE(
      fails(on(2, "mlp train data/diabetes.csv --optimizer sgd --lr 1e9 -o m.h5"), 4, "diverged"));
}

TEST_F(Launched, SeparateCopiesTrainOnlyWhenAskedFor) {
  const std::string sweep = "mlp train data/iris.csv --epochs 2 -o m$OMPI_COMM_WORLD_RANK.h5";
  EXPECT_TRUE(fails(second_rank(":", sweep), 2, "different arguments"));
  EXPECT_FALSE(exists("m0.h5"));
  run(second_rank(":", sweep + " --no-mpi"));
  EXPECT_TRUE(exists("m0.h5") && exists("m1.h5"));
  // The launcher of another MPI, whose processes this one cannot join.
  EXPECT_TRUE(fails(on(1, "env -u OMPI_COMM_WORLD_SIZE PMI_SIZE=2 " + sweep), 2, "MPI joins 1"));
}

TEST_F(Launched, ALauncherThatGivesOnlyTheRankStillMakesOneGroup) {
  const std::string train = "mlp train data/iris.csv --epochs 2 -o m.h5";
  const support::Outcome joined = run(on(2, "env -u OMPI_COMM_WORLD_SIZE " + train));
  EXPECT_EQ(count(joined.err, "2 ranks") + count(joined.err, "Saved:"), 2) << joined.err;
  EXPECT_EQ(count(run(on(1, "env -u OMPI_COMM_WORLD_SIZE " + train)).err, "ranks"), 0);
  EXPECT_TRUE(fails(on(1, "env -u OMPI_COMM_WORLD_SIZE PALS_RANKID=1 " + train), 2, "MPI joins 1"));
}

TEST_F(Launched, ACommandInAnInteractiveSlurmShellIsAlone) {
  const std::string slurm =
      "SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0 SLURM_PTY_PORT=1 SLURM_TASK_PID=$$ ";
  const std::string train = "mlp train data/iris.csv --epochs 2 -o m.h5 && true";
  for (const char* plugin : {"", "PMI_SIZE=4 ", "PMIX_RANK=0 PMIX_NAMESPACE=slurm.pmix.7.0 "})
    EXPECT_EQ(count(run(plugin + slurm + train).err, "MPI"), 0);
}

}  // namespace
