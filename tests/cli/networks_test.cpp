// The tool on graphs, ensembles, float64, transforms and derivatives; and cross-validation.
#include <cmath>
#include <sstream>

#include "cli/tool.hpp"
#include "support/handles.hpp"

namespace {

using namespace support;
using testing::AllOf;
using testing::ContainsRegex;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Not;
using testing::Pointwise;
using testing::StartsWith;
using Numbers = std::vector<double>;

class Networks : public Tool {
 protected:
  // Saves y = (2 u - 3 v + 1/4)^2, in float32.
  Networks() {
    const auto model = make<Model>(
        mlp_model_create, 2, 1,
        options({{"hidden", "none"}, {"output_activation", "square"}, {"members", "1"}}).get());
    const Numbers parameters{2, -3, 0.25};
    ok(mlp_model_set_parameters_f64(model.get(), parameters.data(), 3));
    ok(mlp_schema_add_column(schema.get(), "u", nullptr, 0, 0));
    ok(mlp_schema_add_column(schema.get(), "v", nullptr, 0, 0));
    ok(mlp_schema_add_target(schema.get(), "y"));
    ok(mlp_model_set_schema(model.get(), schema.get()));
    ok(mlp_model_save(model.get(), path("square.h5").c_str()));
  }

  // The cells of the first row under the header.
  static Numbers first_row(const std::string& csv) {
    std::istringstream lines(csv);
    std::string line;
    std::getline(std::getline(lines, line), line);
    std::istringstream cells(line);
    Numbers row;
    for (std::string cell; std::getline(cells, cell, ',');) row.push_back(std::atof(cell.c_str()));
    return row;
  }
  [[nodiscard]] Numbers array(const std::string& file, const char* name) const {
    const auto archive = make<Archive>(mlp_archive_open, path(file).c_str(), 0);
    const auto found = make<Array>(mlp_archive_read, archive.get(), name);
    const auto* const values = static_cast<const double*>(mlp_array_data(found.get()));
    return {values, values + mlp_array_size(found.get())};
  }

  const Schema schema = make<Schema>(mlp_schema_create);
  const std::string kFixed =
      " --activation tanh --optimizer adamw --lr 0.03 --batch 32 --validation 0 --patience 0 "
      "--threads 1 -o m.h5 ";
};

TEST_F(Networks, PredictWritesDerivativesUnderTheModelsNames) {
  write("rows.csv", "v,u\n1,2\n,2\n");
  EXPECT_EQ(run("mlp predict square.h5 rows.csv --jacobian --hessian").out,
            "y,d(y)/d(u),d(y)/d(v),d2(y)/d(u)d(u),d2(y)/d(u)d(v),d2(y)/d(v)d(u),d2(y)/d(v)d(v)\n"
            "1.5625,5,-7.5,8,-12,-12,18\n,,,,,,\n");
  EXPECT_THAT(run("mlp predict square.h5 rows.csv --hessian").out, HasSubstr("\n1.5625,8,-12,"));
  run("head -2 rows.csv | mlp predict square.h5 - --jacobian --hessian -o p.h5");
  EXPECT_EQ(array("p.h5", "jacobian"), Numbers({5, -7.5}));
  EXPECT_EQ(array("p.h5", "hessian"), Numbers({8, -12, -12, 18}));

  write("kinds.csv", "size,colour,kind\n1,red,a\n2,blue,b\n");
  run("mlp train kinds.csv --task binary --hidden 3 --epochs 1" + kFixed);
  EXPECT_THAT(run("mlp predict m.h5 kinds.csv --jacobian").out,
              StartsWith("kind,p_b,d(p_b)/d(size),d(p_b)/d(colour=blue),d(p_b)/d(colour=red)\n"));
}

TEST_F(Networks, PrecisionSetsTheArithmeticAndTheDigits) {
  write("rows.csv", "u,v,y\n0.1,0.7,2.7225\n");
  EXPECT_NEAR(first_row(run("mlp predict square.h5 rows.csv --precision float64").out)[0], 2.7225,
              1e-14);
  EXPECT_LT(run("mlp eval square.h5 rows.csv --precision float64 --json").number("rmse"), 1e-14);
  EXPECT_GT(run("mlp eval square.h5 rows.csv --json").number("rmse"), 1e-9);
  EXPECT_TRUE(fails("mlp eval square.h5 rows.csv --precision half", 2, "float64"));
}

TEST_F(Networks, ATableKeepsTheDigitsThatFloat64OrALogNeeds) {
  write("rows.csv", "x,y\n0.1,0.3\n0.7,2.1\n1.3,3.9\n");
  const std::string train = "mlp train rows.csv --hidden 2 --schedule constant" + kFixed;
  run(train + "--precision float64 --epochs 4 && mv m.h5 whole.h5");
  EXPECT_EQ(array("whole.h5", "input_range/minimum"), Numbers{0.1});
  run(train + "--precision float64 --epochs 2 && " + train + "--resume m.h5 --epochs 4");
  EXPECT_EQ(array("m.h5", "layers/0/weight"), array("whole.h5", "layers/0/weight"));
  run("mlp convert rows.csv --precision float64 -o rows.h5");
  EXPECT_EQ(array("rows.h5", "features"), Numbers({0.1, 0.7, 1.3}));

  write("rows.csv", "x,y\n1e-60,0.3\n1.1e-42,2.1\n1.3,3.9\n");
  run(train + "--scale log --epochs 1");
  EXPECT_EQ(array("m.h5", "input_range/minimum"), Numbers{1e-60});
}

TEST_F(Networks, AnEnsembleGivesItsSpreadInTextAsInHdf5) {
  run("mlp train data/iris.csv --members 3 --hidden 5 --epochs 2" + kFixed);
  const std::string text = run("mlp predict m.h5 data/iris.csv").out;
  EXPECT_THAT(text, ContainsRegex("^species,p_[a-z]+,p_[a-z]+,p_[a-z]+,spread_p_setosa,"));
  run("mlp predict m.h5 data/iris.csv -o p.h5");
  const Numbers row = first_row(text), spread = array("p.h5", "spread");
  EXPECT_GT(spread[0], 1e-4);
  EXPECT_THAT(Numbers(row.begin() + 4, row.end()),
              Pointwise(DoubleNear(1e-7), Numbers(spread.begin(), spread.begin() + 3)));
  EXPECT_THAT(run("mlp info m.h5").out,
              HasSubstr("an ensemble of 3, each 4-5-3 (tanh, identity), then softmax, 129 param"));
}

TEST_F(Networks, PredictCountsTheRowsOutsideTheTrainingRange) {
  write("rows.csv", "a,b,y\n0,10,0.5\n1,20,1.5\n");
  run("mlp train rows.csv --hidden 3 --epochs 1" + kFixed);
  EXPECT_THAT(run("mlp predict m.h5 rows.csv").err, Not(HasSubstr("Outside")));
  write("new.csv", "b,a\n15,0.5\n21,0.5\n15,-1\n");
  for (const std::string output : {"", " -o p.h5"}) {
    EXPECT_THAT(run("mlp predict m.h5 new.csv" + output).err,
                HasSubstr("2 of 3 rows (the first is row 2, in b)"));
  }
}

TEST_F(Networks, ThreadsDoNotChangeTheText) {
  run("mlp train data/digits.csv --hidden 8 --epochs 1" + kFixed);
  run("head -900 data/digits.csv >rows.csv");
  const std::string predict = "mlp predict m.h5 rows.csv --jacobian --threads ";
  EXPECT_EQ(run(predict + "3 | cksum").out, run(predict + "1 | cksum").out);
  EXPECT_EQ(std::stoi(run(predict + "2 | wc -l").out), 900);
}

TEST_F(Networks, EvalAndReportAddTheFiguresThatTheDataCallsFor) {
  write("near.csv", "u,v,y\n2,1,2\n1,1,0.5\n");
  const Outcome near = run("mlp eval square.h5 near.csv");
  EXPECT_THAT(near.out, AllOf(ContainsRegex("Largest error +0.4375"), Not(HasSubstr("elative")),
                              Not(HasSubstr("Derivatives"))));

  // The model gives 1.5625, 0.5625 and 2525.0625, with slopes of (4, -6) times their roots.
  const Numbers x{2, 1, 1, 1, 25, 0}, y{1.25, 0.5, 2525.0625}, slopes{8, -7.5, NAN, 0.5, 201, NAN};
  const auto data = make<Dataset>(mlp_dataset_create, MLP_FLOAT64, 3, x.data(), 2, 2);
  ok(mlp_dataset_set_targets(data.get(), MLP_FLOAT64, y.data(), 1, 1));
  ok(mlp_dataset_set_derivatives(data.get(), MLP_FLOAT64, slopes.data(), 1, 2));
  ok(mlp_dataset_set_schema(data.get(), schema.get()));
  ok(mlp_dataset_save(data.get(), path("wide.h5").c_str(), 0));
  const Outcome wide = run("mlp eval square.h5 wide.h5 --json");
  EXPECT_EQ(wide.number("max_error"), 0.3125);
  EXPECT_EQ(wide.number("median_relative_error"), 0.125);
  EXPECT_EQ(wide.number("max_relative_error"), 0.25);
  EXPECT_EQ(wide.number("derivative_rmse"), 2.5);
  EXPECT_THAT(run("mlp eval square.h5 wide.h5").out,
              AllOf(ContainsRegex("Largest relative error +0.25"), ContainsRegex("RMSE +2.5\n")));
  run("mlp report square.h5 wide.h5 -o r.html");
  EXPECT_THAT(read("r.html"), AllOf(ContainsRegex("Largest relative error</dt><dd>0.25"),
                                    ContainsRegex("RMSE</dt><dd>2.50*<")));
}

TEST_F(Networks, GraphsPrecisionAndTransformsAreDescribed) {
  write("rows.csv", "rho,T,p\n1,10,1e-60\n2,20,2e-50\n3,40,3e-55\n");
  const std::string network =
      "2-4-4-4-1 (tanh, tanh, tanh, identity), 2 skip connections, 2 layer norms, 73 parameters in "
      "float64";
  const std::string transforms = "log of rho, p; power:0.5 of T";
  const std::string train = "mlp train rows.csv --hidden 4,4,4 --epochs 1 --target-scale log ";
  EXPECT_THAT(run(train + "--residual 1 --layer-norm --precision float64 " +
                  "--scale rho=log,T=power:0.5" + kFixed)
                  .err,
              AllOf(HasSubstr(network), HasSubstr(transforms)));
  EXPECT_THAT(run("mlp info m.h5").out,
              AllOf(HasSubstr(network), HasSubstr(transforms), ContainsRegex("\n4 +add +1, 3 +4")));
  run("mlp report m.h5 -o r.html");
  EXPECT_THAT(read("r.html"), AllOf(HasSubstr(transforms), HasSubstr(">add<")));

  // A float32 network with a log gives values that float32 cannot hold.
  run(train + kFixed);
  EXPECT_GT(first_row(run("mlp predict m.h5 rows.csv").out)[0], 0);
}

TEST_F(Networks, BenchTakesPrecisionAndBlocks) {
  const std::string bench = "mlp bench --layers 3,8,8,2 --batch 8 --threads 1 --json ";
  EXPECT_THAT(run(bench + "--precision float64 --residual 1 --layer-norm").out,
              HasSubstr("1 skip connection, 1 layer norm, 138 parameters in float64"));
  EXPECT_TRUE(fails(bench + "--residual 2", 2, "hidden layers"));
}

TEST_F(Networks, FoldsScoreRowsThatTheirModelsNeverSaw) {
  // A line through two of these points misses the third by 3, 1.5 and 3.
  write("rows.csv", "x,y\n0,0.5\n1,2\n2,0.5\n");
  const std::string line =
      "mlp train rows.csv --task regression --hidden none --activation identity --optimizer lbfgs "
      "--precision float64 --scale none --target-scale none --epochs 50 --validation 0 --json -o "
      "m.h5 ";
  const Outcome outcome = run(line + "--folds 3");
  EXPECT_NEAR(outcome.number("rmse"), std::sqrt((9 + 2.25 + 9) / 3), 1e-5);
  EXPECT_THAT(outcome.err, HasSubstr("cross-validated RMSE 2.598"));
  EXPECT_TRUE(fails(line + "--folds 4", 2, "there are 3"));
  EXPECT_TRUE(fails(line + "--folds 1", 2, "2 or more"));
  EXPECT_TRUE(fails(line + "--folds 2 --resume m.h5", 2, "every row"));
}

TEST_F(Networks, FoldsRepeatAndLeaveTheModelAsItWouldBe) {
  const std::string train = "mlp train data/iris.csv --hidden 8 --epochs 30 --json" + kFixed;
  const std::string predict = "mlp predict m.h5 data/iris.csv";
  const std::string plain = run(train + ">log && " + predict).out;
  const Outcome folded = run(train + "--folds 5");
  EXPECT_EQ(run(predict).out, plain);
  EXPECT_GT(folded.number("accuracy"), 0.9);
  const auto scores = [](const Outcome& of) { return of.out.substr(of.out.find("cross_valid")); };
  EXPECT_EQ(scores(run(train + "--folds 5")), scores(folded));
  EXPECT_NE(scores(run(train + "--folds 5 --seed 1")), scores(folded));

  run("(head -1 data/digits.csv; for i in $(seq 20); do tail -n +2 data/digits.csv; done) | "
      "mlp convert - -o many.h5");
  EXPECT_TRUE(fails("mlp train many.h5 --memory 2 --folds 2 -o m.h5", 2, "streamed"));
}

}  // namespace
