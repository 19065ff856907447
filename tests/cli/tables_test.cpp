// The forms of table that predict writes, and what a model file remembers of one.
#include "cli/tool.hpp"

namespace {

using Tables = support::Tool;

TEST_F(Tables, PredictionsTakeTheFormThatTheirNamePromises) {
  run("mlp train data/iris.csv --epochs 1 --threads 1 -o m.h5");
  run("mlp predict m.h5 data/iris.csv -o p.tsv");
  EXPECT_EQ(read("p.tsv"), run("mlp predict m.h5 data/iris.csv | tr , '\\t'").out);
  EXPECT_TRUE(fails("mlp predict m.h5 data/iris.csv -o p.csv.gz", 2, "| gzip"));
  EXPECT_FALSE(exists("p.csv.gz"));
}

TEST_F(Tables, AModelRemembersThatNAIsALabel) {
  run(R"(printf 'v,region\n1,EU\n2,NA\n3,AS\n' > t.csv)");
  run("mlp train t.csv --not-missing NA --validation 0 --epochs 1 --threads 1 -o m.h5");
  EXPECT_EQ(run("mlp eval m.h5 t.csv --json").number("rows"), 3);
}

}  // namespace
