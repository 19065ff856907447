// mlp import, export and report, as a user runs them.
#include <fmt/format.h>

#include "cli/tool.hpp"
#include "report/chart.hpp"

namespace mlp::report {
namespace {

using testing::HasSubstr;
using testing::Not;

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

class Commands : public support::Tool {
 protected:
  Commands() {
    std::filesystem::create_directory_symlink(support::source_path("tests/exchange/fixtures"),
                                              path("from"));
  }

  std::string report(const std::string& table, const std::string& flags) {
    write("t.csv", table);
    run("mlp train t.csv -o m.h5 " + flags + " && mlp report m.h5 t.csv -o r.html");
    return read("r.html");
  }
};

TEST_F(Commands, ARoundTripPredictsTheSameTable) {
  run("mlp train data/iris.csv -o a.h5 --epochs 5 && mlp export a.h5 -o a.onnx --precision "
      "float64");
  run("mlp import a.onnx -o b.h5");
  EXPECT_EQ(run("mlp predict b.h5 data/iris.csv").out, run("mlp predict a.h5 data/iris.csv").out);
}

TEST_F(Commands, ARoundTripKeepsHowTheTableWasRead) {
  write("t.csv", "yes,1,a,0.5\nno,-999,b,0.25\nyes,3,,0.75\nno,4,b,0\nyes,2,a,1\n");
  run("mlp train t.csv --target 1 --missing=-999 -o a.h5 --epochs 5 && mlp export a.h5 -o a.onnx "
      "--precision float64");
  run("mlp import a.onnx -o b.h5");
  EXPECT_EQ(run("mlp predict b.h5 t.csv").out, run("mlp predict a.h5 t.csv").out);
}

TEST_F(Commands, ImportTakesNames) {
  EXPECT_THAT(run("mlp import from/torch_external.onnx -o m.h5").err,
              HasSubstr("--task classification"));
  run("mlp import from/torch_external.onnx -o m.h5 --features a,b,c,d,e,f --target kind "
      "--classes x,y,z --probabilities");
  write("one.csv", "a,b,c,d,e,f\n1,2,3,4,5,6\n");
  write("other.csv", "f,e,d,c,b,a\n6,5,4,3,2,1\n");
  const std::string predicted = run("mlp predict m.h5 one.csv").out;
  EXPECT_THAT(predicted, testing::StartsWith("kind,"));
  EXPECT_EQ(run("mlp predict m.h5 other.csv").out, predicted);
}

TEST_F(Commands, ImportKeepsACategoryNamedNAAndIgnoresAnUnknownOne) {
  const std::string name = "from/sklearn_regions.onnx";
  run("mlp import " + name + " -o m.h5 && mlp export m.h5 -o m.onnx && mlp import m.onnx -o m.h5");
  std::istringstream recorded(read(name + ".rows"));
  std::string table = "region,size,y\n";
  for (const char* region : {"EU", "NA", "SA", "unheard"}) {
    std::string index, size, prediction;
    recorded >> index >> size >> prediction;
    table += fmt::format("{},{},{}\n", region, size, prediction);
  }
  write("t.csv", table);
  EXPECT_LT(run("mlp eval m.h5 t.csv --target y --json").number("rmse"), 1e-6);
  EXPECT_EQ(run("mlp eval m.h5 t.csv --target y --json").number("rows"), 4);
}

TEST_F(Commands, ImportMakesAnEnsembleOfSeveralFiles) {
  write("x.csv", "1,2,3,4,5,6\n");
  const auto first_output = [&](const std::string& sources, const std::string& model) {
    const std::string out =
        run(fmt::format("mlp import {0} -o {1} && mlp predict {1} x.csv", sources, model)).out;
    return std::stod(out.substr(out.find('\n')));
  };
  const double gated = first_output("from/torch_gated.onnx", "gated.h5");
  const double siren = first_output("from/torch_siren.onnx", "siren.h5");
  EXPECT_NEAR(first_output("gated.h5 from/torch_siren.onnx", "both.h5"), (gated + siren) / 2, 1e-6);
  EXPECT_TRUE(fails("mlp import gated.h5 from/torch_odd.onnx -o m.h5", 3, "number of outputs"));
}

TEST_F(Commands, ExportedSourceReplacesOnlyItsOwnKind) {
  run("mlp import from/torch_gated.onnx -o a.h5 && mlp import from/torch_siren.onnx -o b.h5");
  for (const std::string name : {"solver.c", "solver.f90"}) {
    write(name, "/* My own. */\n");
    EXPECT_TRUE(fails("mlp export a.h5 -o " + name, 2, "another kind"));
    run(fmt::format("mlp export a.h5 -o {0} --force && mlp export b.h5 -o {0} --precision float64",
                    name));
    EXPECT_THAT(read(name), HasSubstr("sine:30"));
  }
}

TEST_F(Commands, NoOutputReplacesAnInput) {
  run("cp from/torch_external.onnx* from/keras2_normalised.h5 . && cp data/iris.csv t.csv");
  run("mlp train t.csv -o m.h5 --epochs 1 && cat torch* keras* t.csv m.h5 >before");
  for (const char* line : {"mlp import keras2_normalised.h5 -o keras2_normalised.h5 --force",
                           "mlp import torch_external.onnx -o torch_external.onnx.data --force",
                           "mlp export m.h5 -o m.h5 --force", "mlp report m.h5 t.csv -o t.csv"}) {
    EXPECT_TRUE(fails(line, 2, "would replace the input"));
  }
  EXPECT_TRUE(fails("mlp import from/torch_refused_convolution.onnx -o m.h5", 3, "convolution"));
  EXPECT_TRUE(fails("mlp import absent.onnx -o m.h5", 3, "absent.onnx"));
  run("cat torch* keras* t.csv m.h5 | cmp - before");
}

TEST_F(Commands, ReportShowsTheConfusionAndKeepsNamesAsText) {
  std::string table = "x,label\n";
  for (int row = 0; row < 40; ++row)
    table += row < 25 ? "0,<script>&'\n" : "1,</title><img src=x>\n";
  table += "0,</title><img src=x>\n";
  const std::string page = report(table, "--target label --validation 0 --epochs 100 --lr 0.01");
  EXPECT_THAT(page,
              HasSubstr("&lt;script&gt;&amp;&#39; as &lt;script&gt;&amp;&#39;: 25 (100.00%)"));
  EXPECT_THAT(page, HasSubstr("&lt;img src=x&gt; as &lt;script&gt;&amp;&#39;: 1 (6.25%)"));
  EXPECT_THAT(page, HasSubstr("<dd>97.56%</dd>"));
  for (const char* markup : {"<script", "<img", "<link", "http:", "https:", "nan"}) {
    EXPECT_THAT(page, Not(HasSubstr(markup)));
  }
  EXPECT_THAT(run("cp m.h5 '<i>.h5' && mlp report '<i>.h5' -o r.html && cat r.html").out,
              HasSubstr("<h1>&lt;i&gt;.h5</h1>"));
}

TEST_F(Commands, ReportPlotsEachOutputOfARegression) {
  std::string table = "x,<u>,far,flat\n";
  for (int row = 0; row < 50; ++row)
    table += fmt::format("{},{},{},7\n", row % 17, row, 1e9 + row % 17);
  const std::string page = report(table, "--target 2-4 --task regression --epochs 1");
  EXPECT_EQ(occurrences(page, "Predicted against true"), 3);
  EXPECT_THAT(page, HasSubstr("<h3>&lt;u&gt;</h3>"));
  EXPECT_THAT(page, HasSubstr(">true − 1,000,000,000</text>"));
  EXPECT_THAT(page, Not(HasSubstr("nan")));
}

TEST_F(Commands, ReportNeedsNoHistory) {
  run("mlp import from/keras3_stack.keras -o m.h5 && mlp report m.h5 -o r.html");
  EXPECT_THAT(read("r.html"), HasSubstr("no training history"));
}

TEST(Chart, ALongCurveStaysSmallAndKeepsItsSpike) {
  std::vector<double> values(100'000, 0.0);
  const auto draw = [&] {
    Chart chart({"epoch", {1, 1e5}}, {"loss", {0, 1}}, 600, 250);
    chart.curve(values, "first");
    return chart.svg().source();
  };
  const std::string flat = draw();
  values[54'321] = 1;
  EXPECT_NE(draw(), flat);
  EXPECT_LT(draw().size(), 30'000);
}

TEST(Axis, TicksAreDistinctAndInOrderOnAnyRange) {
  using enum Axis::Kind;
  for (const Axis& axis : {Axis("", {}), Axis("", {0, 0}), Axis("", {1, 1}, whole_numbers),
                           Axis("", {1e9, 1e9 + 0.01}), Axis("", {-1e308, 1e308}),
                           Axis("", {1e-12, 3e-12}), Axis("", {1e15, 1e15 + 1}),
                           Axis("", {0.09, 1}, logarithmic), Axis("", {1e-30, 1e9}, logarithmic)}) {
    const std::vector<Axis::Tick> ticks = axis.ticks(7);
    ASSERT_THAT(ticks.size(), testing::AllOf(testing::Ge(1), testing::Le(8)));
    for (std::size_t index = 1; index < ticks.size(); ++index) {
      EXPECT_NE(ticks[index].label, ticks[index - 1].label);
      EXPECT_GT(axis.fraction(ticks[index].value), axis.fraction(ticks[index - 1].value));
    }
  }
}

}  // namespace
}  // namespace mlp::report
