// Exit codes, the guard on outputs, and what eval, predict and info print.
#include "cli/tool.hpp"

namespace {

using support::Outcome;
using support::Tool;
using testing::AllOf;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Not;
using testing::StartsWith;

const std::string kFit =
    " --threads 1 --validation 0 --patience 0 --weight-decay 0 --lr 0.03 --epochs 200 -o m.h5";

using Bench = support::Tool;

TEST_F(Bench, ReportsEachBatchAndThreadCount) {
  const support::Outcome outcome =
      run("mlp bench --layers 5,70,3 --loss cross_entropy --batch 32 --threads 1 --json");
  EXPECT_THAT(outcome.out, testing::HasSubstr("5x70 sgemm"));
  EXPECT_NEAR(outcome.number("gflops") * 1e9 / outcome.number("samples_per_second"),
              2 * (2 * 5 * 70 + 3 * 70 * 3), 1e-3);
  EXPECT_NEAR(outcome.number("latency_seconds") * outcome.number("samples_per_second"), 32, 1e-6);
  EXPECT_TRUE(fails("mlp bench --layers 5", 2, "the inputs and the outputs"));
  EXPECT_TRUE(fails("mlp bench --layers 5,0", 2, "whole numbers"));
}

TEST_F(Tool, HelpHasExamplesAndExitCodes) {
  EXPECT_THAT(run("mlp --help").out, AllOf(HasSubstr("Examples:"), HasSubstr("Exit codes:")));
  EXPECT_THAT(run("mlp eval --help").out, HasSubstr("Examples:\n  mlp eval"));
  EXPECT_THAT(run("mlp --version").out, StartsWith("mlp 0."));
}

TEST_F(Tool, BadUsageExitsWithTwoAndBadDataWithThree) {
  EXPECT_TRUE(fails("mlp", 2, "Usage:"));
  EXPECT_TRUE(fails("mlp trian", 2, "trian"));
  EXPECT_TRUE(fails("mlp train data/iris.csv", 2, "--output"));
  EXPECT_TRUE(fails("mlp train data/iris.csv -o m.h5 --lr -1", 2, "lr"));
  EXPECT_TRUE(fails("mlp train data/iris.csv -o m.h5 --target kind", 2, "no column 'kind'"));
  EXPECT_TRUE(fails("mlp train absent.csv -o m.h5", 3, "absent.csv"));
  EXPECT_TRUE(fails("mlp train data -o m.h5", 3, "data"));
  EXPECT_TRUE(fails("sed 9s/5/five/ data/iris.csv | mlp train - -o m.h5", 3, "line 9, column 1"));
  EXPECT_TRUE(fails("mlp eval data/iris.csv data/iris.csv", 3, "iris.csv"));
  EXPECT_FALSE(exists("m.h5"));
}

TEST_F(Tool, OutputsAreRefusedBeforeTheWork) {
  run("cp data/iris.csv rows.csv && ln -s rows.csv link.csv && mlp convert rows.csv -o set.h5");
  run("mlp train rows.csv --epochs 1 -o m.h5");
  const std::string before = read("rows.csv") + read("set.h5") + read("m.h5");
  EXPECT_TRUE(fails("mlp train absent.csv -o no/folder/m.h5", 2, "no/folder"));
  EXPECT_TRUE(fails("mlp train absent.csv -o set.h5", 2, "--force"));
  for (const char* line :
       {"train rows.csv -o ./rows.csv", "convert rows.csv -o link.csv",
        "predict m.h5 rows.csv -o m.h5", "predict m.h5 - -o rows.csv <rows.csv",
        "train set.h5:/features -o set.h5", "train rows.csv --validation set.h5 -o set.h5",
        "train rows.csv --from m.h5 -o m.h5", "train rows.csv --checkpoint rows.csv -o new.h5"}) {
    EXPECT_TRUE(fails(std::string("mlp ") + line + " --force", 2, "would replace the input"))
        << line;
  }
  EXPECT_EQ(read("rows.csv") + read("set.h5") + read("m.h5"), before);
  run("mlp train rows.csv --epochs 1 -o set.h5 --force");
  EXPECT_TRUE(fails("mlp predict m.h5 rows.csv >/dev/full", 3, "cannot write"));
}

TEST_F(Tool, OnlyAFileOfTheSameKindIsReplacedWithoutForce) {
  run("mlp train data/iris.csv --epochs 1 -o m.h5 && mlp train data/digits.csv --epochs 1 -o d.h5");
  run("mlp train data/diabetes.csv --epochs 1 -o r.h5");
  const std::vector<std::string> commands{
      "export m.h5", "report m.h5", "predict m.h5 data/iris.csv", "predict r.h5 data/diabetes.csv",
      "convert data/iris.csv"};
  for (const std::string& command : commands) {
    const std::string name = command.starts_with("convert") ? "own.h5" : "own";
    const std::string line = std::string("mlp ").append(command).append(" -o ").append(name);
    for (const std::string own :
         {"int main() {}\n", "<!DOCTYPE html>\n<p>Notes", "time,p_in,p_out\n0,1,2\n"}) {
      write(name, own);
      EXPECT_TRUE(fails(line, 2, "--force")) << line;
      EXPECT_EQ(read(name), own);
    }
    run(line + " --force");
    run(line);
  }
  EXPECT_TRUE(fails("mlp export m.h5 -o m.onnx && mlp report m.h5 -o m.onnx", 2, "--force"));
  run("mlp predict m.h5 data/iris.csv -o p.csv && mlp predict d.h5 data/digits.csv -o p.csv");
  run("echo log >log && mlp predict m.h5 data/iris.csv -o /dev/stdout >>log");
}

TEST_F(Tool, PredictWritesOneRowForEachAndNeverGuesses) {
  write("rows.csv", "size,age,colour,y\n1,5,red,0.5\n2,NA,blue,1.5\n3,7,red,2.5\n4,9,blue,3.5\n");
  run("mlp train rows.csv" + kFit);
  write("new.csv", "note, Colour,AGE,size\na,red,5,1\nb,red,5,\nc,green,5,1\nd,red,,3\n");
  const Outcome outcome = run("mlp predict m.h5 new.csv");
  EXPECT_THAT(outcome.out, MatchesRegex("y\n0\\.[45][0-9]*\n\"\"\n\"\"\n2\\.[45][0-9]*\n"));
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("'green'"), HasSubstr("'size'"), HasSubstr("2 of 4 rows")));
  run("mlp predict m.h5 new.csv -o out.csv && mlp predict m.h5 new.csv -o out.h5");
  EXPECT_EQ(read("out.csv"), outcome.out);
  EXPECT_THAT(run("mlp info out.h5").out, HasSubstr("4 x 1"));
}

TEST_F(Tool, LabelsStayTextInASpreadsheetAndNumbersStayNumbers) {
  write("rows.csv", "x,@kind\n1,=1+1\n2,-1\n3,\"a,\"\"b\"\"\"\n4,-2+3\n5,plain\n");
  run("mlp train rows.csv --categorical 1,2" + kFit);
  EXPECT_THAT(
      run("mlp predict m.h5 rows.csv").out,
      MatchesRegex("\"'@kind\",p_-1,p_-2\\+3,p_=1\\+1,\"p_a,\"\"b\"\"\",p_plain\n"
                   "\"'=1\\+1\",.*\n-1,.*\n\"a,\"\"b\"\"\",.*\n\"'-2\\+3\",.*\nplain,.*\n"));
}

TEST_F(Tool, BinaryAndMultiLabelModelsAnswerInTheFilesWords) {
  write("rows.csv", "x,z,hot,wet\n0,0,no,0\n1,0,yes,0\n0,1,no,1\n1,1,yes,1\n");
  run("mlp train rows.csv --target hot --task binary" + kFit);
  EXPECT_THAT(run("mlp predict m.h5 rows.csv").out,
              MatchesRegex("hot,p_yes\nno,.*\nyes,.*\nno,.*\nyes,.*\n"));
  run("mlp convert rows.csv --target hot,wet -o set.h5 && mlp train set.h5" + kFit);
  EXPECT_THAT(run("mlp predict m.h5 rows.csv").out,
              MatchesRegex("hot,wet,p_hot,p_wet\nno,0,.*\nyes,0,.*\nno,1,.*\nyes,1,.*\n"));
  EXPECT_EQ(run("mlp eval m.h5 rows.csv --json").number("accuracy"), 1);
  write("hot.csv", "x,a,b\n0,1,0\n1,0,1\n");
  run("mlp train hot.csv --target a,b" + kFit);
  EXPECT_THAT(run("mlp predict m.h5 hot.csv").out,
              MatchesRegex("prediction,p_a,p_b\na,.*\nb,.*\n"));
  EXPECT_EQ(run("mlp eval m.h5 hot.csv --json").number("accuracy"), 1);
}

TEST_F(Tool, EvalCountsWhatAPersonWould) {
  write("rows.csv", "x,y\n0,cat\n1,dog\n");
  run("mlp train rows.csv" + kFit);
  write("test.csv", "y,x\ncat,0\ncat,0\ncat,1\ndog,1\ndog,\n,1\n");
  const Outcome json = run("mlp eval m.h5 test.csv --json");
  EXPECT_EQ(json.number("rows"), 4);
  EXPECT_EQ(json.number("skipped_rows"), 1);
  EXPECT_EQ(json.number("accuracy"), 0.75);
  EXPECT_THAT(json.out, HasSubstr("\"confusion\":[[2,1],[0,1]]"));
  EXPECT_THAT(run("mlp eval m.h5 test.csv").out,
              AllOf(HasSubstr("75.00%"), HasSubstr("cat       1.0000  0.6667"),
                    HasSubstr("cat    2    1")));

  write("rows.csv", "x,p,q\n0,0.5,10\n1,1.5,20\n");
  run("mlp train rows.csv --target p,q" + kFit);
  write("test.csv", "q,x,p\n13,0,0.5\n17,1,1.5\n");
  EXPECT_THAT(run("mlp eval m.h5 test.csv").out,
              testing::ContainsRegex("\nq +(3|3\\.00.*|2\\.99.*) "));
}

TEST_F(Tool, InfoDescribesTheMachineAModelAndATable) {
  EXPECT_THAT(run("mlp info").out, HasSubstr("OpenBLAS"));
  write("rows.csv", "kind,\x1b[2Jmass,year\nA,1.5,2007\nB,4,2008\n");
  EXPECT_THAT(run("mlp info rows.csv").out,
              AllOf(HasSubstr("2 rows"), HasSubstr("--target 'kind'")));
  run("mlp train rows.csv --target kind" + kFit);
  EXPECT_THAT(run("mlp info m.h5").out, AllOf(HasSubstr("2: A, B"), HasSubstr("1.5 to 4"),
                                              HasSubstr("200 epochs"), Not(HasSubstr("\x1b"))));
}

}  // namespace
