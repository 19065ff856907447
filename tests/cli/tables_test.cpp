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

TEST_F(Tables, PredictionsGoBackOnTheGrid) {
  for (const std::string day : {"1", "2"}) {
    write("run.cdl", R"(netcdf run {
      dimensions: time = UNLIMITED; z = 2; x = 3;
      variables:
        int time(time); time:units = "days since 2000-01-01"; float z(z); z:units = "m"; float lon(x);
        float u(time, x, z); u:coordinates = "lon"; float tau(time, z, x); tau:units = "Pa";
      data: z = 5, 10; lon = 7, 8, 9; u = 1, 4, 2, 5, _, 6; tau = 0.1, 0.2, _, 0.4, 0.5, 0.6; time = )" +
                         day + ";}");
    run("ncgen -o out_" + day + ".nc run.cdl");
  }
  run("mlp convert out_*.nc --features u --target tau -o rows.h5");
  for (const std::string kept : {"", "--keep-dims z"}) {
    run("mlp train out_*.nc --features u --target tau --validation 0 --epochs 1 --threads 1 -o "
        "m.h5 " +
        kept);
    run("mlp predict m.h5 out_*.nc -o p.nc");
    EXPECT_THAT(run("ncdump p.nc").out, testing::AllOf(testing::HasSubstr("double tau(time, z, x)"),
                                                       testing::HasSubstr("tau:units = \"Pa\""),
                                                       testing::HasSubstr("time = 1, 2 ;"),
                                                       testing::HasSubstr("z:units = \"m\""),
                                                       testing::HasSubstr("lon = 7, 8, 9")));
    // Read back, the predictions are targets that the model meets exactly.
    run("ncdump p.nc | sed 's/^variables:/&float u(time, x, z);/; s/^data:/&u = 1, 4, 2, 5, _, 6, "
        "1, 4, 2, 5, _, 6;/' | ncgen -o both.nc");
    const support::Outcome scores = run("mlp eval m.h5 both.nc --json");
    EXPECT_EQ(scores.number("rows"), kept.empty() ? 10 : 4);
    EXPECT_LT(scores.number("rmse"), 1e-6);
  }
  EXPECT_TRUE(fails("mlp predict m.h5 out_*.nc -o out_2.nc --force", 2, "would replace the input"));
  EXPECT_TRUE(fails("mlp predict m.h5 out_1.nc -o out_2.nc", 2, "--force"));
  EXPECT_TRUE(fails("mlp info data/iris.csv data/iris.csv", 2, "Join tables with cat"));
}

TEST_F(Tables, DerivativesReachTheDatasetAndTheScores) {
  run(R"(seq 40 | awk 'BEGIN {print "a,b,y,p,q"} {a = $1 % 7; b = $1 % 5; print a "," b "," 2 * a - b ",2,-1"}' > t.csv)");
  run("mlp convert t.csv --derivative p=y/a --derivative q=y/b -o set.h5");
  run("mlp train set.h5 --hidden none --optimizer lbfgs --validation 0 --threads 1 -o m.h5");
  EXPECT_LT(run("mlp eval m.h5 t.csv --json").number("derivative_rmse"), 0.01);
  EXPECT_NEAR(run("mlp eval m.h5 t.csv --derivative q=y/a --json").number("derivative_rmse"), 3,
              0.01);
  EXPECT_TRUE(
      fails("mlp train set.h5 --validation-derivatives dy.npy -o m.h5", 2, "needs --validation"));
}

TEST_F(Tables, AForeignNetworkIsPointedToImport) {
  run("mlp train data/iris.csv --epochs 1 --threads 1 -o m.h5 && mlp export m.h5 -o m.onnx");
  for (const char* line :
       {"mlp info m.onnx", "mlp eval m.onnx data/iris.csv", "mlp predict m.onnx data/iris.csv"}) {
    EXPECT_TRUE(fails(line, 3, "mlp import m.onnx")) << line;
  }
}

TEST_F(Tables, TheRecipesForOtherFormatsWork) {
  write("dump",
        "ITEM: TIMESTEP\n0\nITEM: ATOMS x vx\n1.5 0.5\nITEM: TIMESTEP\n1\nITEM: ATOMS x vx\n2.5 "
        "1.5\n");
  write("fann", "2 2 1\n0 1\n0.5\n1 1\n1.5\n");
  const auto follow = [&](const std::string& file, const std::string& first,
                          const std::string& last) {
    const std::string advice = shell("mlp info " + file).err;
    std::string line = advice.substr(advice.find(first), advice.find(last) - advice.find(first));
    return run(line.replace(line.find("FILE"), 4, file) + " | mlp info -").out;
  };
  EXPECT_THAT(follow("dump", "awk", "> atoms"), testing::HasSubstr("2 rows, 2 columns"));
  EXPECT_THAT(follow("fann", "tail", "> rows"), testing::HasSubstr("2 rows, 3 columns"));
}

}  // namespace
