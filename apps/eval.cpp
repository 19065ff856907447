#include <cmath>

#include "commands.hpp"
#include "console.hpp"
#include "describe.hpp"
#include "input.hpp"
#include "json.hpp"
#include "report/report.hpp"

namespace mlp::app {
namespace {

using table::Index;
using table::Names;

class Evaluation {
 public:
  Evaluation(const mlp_model* model, const mlp_dataset* dataset, int threads)
      : names_(mlp_model_classes(model) > 0 ? class_labels(model) : output_names(model)),
        classes_(mlp_model_classes(model)),
        is_regression_(task_of(model) == "regression"),
        has_derivatives_(mlp_dataset_has_derivatives(dataset) == 1) {
    mlp_metrics* made = nullptr;
    const mlp_status status = mlp_evaluate(model, dataset, threads, &made);
    metrics_.reset(made);
    check(status, MLP_NAN_ROWS);
    if (count("rows") == 0) fail(MLP_ERROR_DATA, "no row could be predicted");
    if (status == MLP_NAN_ROWS) {
      note("Left out: {} that could not be predicted",
           table::counted(count("skipped_rows"), "row"));
    }
    if (is_regression_) figures_ = report::regression_figures(metrics_.get(), dataset);
  }

  void print_json() const {
    Json result;
    result.set("rows", count("rows"))
        .set("skipped_rows", count("skipped_rows"))
        .set("loss", value("loss"));
    if (!is_regression_) result.set("accuracy", value("accuracy"));
    for (const char* metric : metrics()) result.set(metric, value(metric));
    for (const char* metric : {"derivative_rmse", "derivative_r2"}) {
      if (has_derivatives_) result.set(metric, value(metric));
    }
    std::vector<Json> parts(names_.size());
    for (Index at = 0; at < std::ssize(names_); ++at) {
      parts[at].set("name", names_[at]);
      for (const char* metric : metrics()) parts[at].set(metric, value(metric, at));
      if (!is_regression_) parts[at].set("support", count("support", at));
    }
    result.set(classes_ > 0 ? "classes" : "outputs", parts);
    if (classes_ > 0 && classes_ <= kMostInJson) result.set("confusion", confusion());
    result.print();
  }

  void print_text() const {
    Grid summary{{"Rows", std::to_string(count("rows"))}, {"Loss", shown(value("loss"))}};
    if (is_regression_) {
      for (const auto& [name, title] : figures_) summary.push_back({title, shown(value(name))});
    } else {
      summary.push_back({"Accuracy", fmt::format("{:.2f}% ({} right)", 100 * value("accuracy"),
                                                 std::llround(value("accuracy") * value("rows")))});
    }
    if (has_derivatives_) {
      summary.push_back(
          {"Derivatives", fmt::format("RMSE {}, R2 {}", shown(value("derivative_rmse")),
                                      shown(value("derivative_r2")))});
    }
    say_grid(summary, Align::left);
    if (is_regression_ && names_.size() == 1) return;

    Grid parts{{classes_ > 0 ? "class" : "output"}};
    for (const char* metric : metrics()) parts[0].emplace_back(metric);
    if (!is_regression_) parts[0].emplace_back("rows");
    for (Index at = 0; at < std::ssize(names_); ++at) {
      Names& row = parts.emplace_back(1, names_[at]);
      for (const char* metric : metrics()) row.push_back(shown(value(metric, at), !is_regression_));
      if (!is_regression_) row.push_back(std::to_string(count("support", at)));
    }
    say("");
    say_grid(parts, Align::right);
    if (classes_ > 0) print_confusion();
  }

 private:
  static constexpr Index kMostInText = 30;
  static constexpr Index kMostInJson = 2000;

  static std::string shown(double number, bool is_share = false) {
    if (std::isnan(number)) return "-";
    return is_share ? fmt::format("{:.4f}", number) : fmt::format("{:.6g}", number);
  }

  [[nodiscard]] std::vector<const char*> metrics() const {
    std::vector<const char*> names;
    for (const report::Figure& figure : figures_) names.push_back(figure.name);
    return is_regression_ ? names : std::vector{"precision", "recall", "f1"};
  }

  [[nodiscard]] double value(const char* name, Index index = MLP_OVERALL) const {
    double result = 0;
    check(mlp_metrics_get(metrics_.get(), name, index, &result));
    return result;
  }

  [[nodiscard]] Index count(const char* name, Index index = MLP_OVERALL) const {
    return std::llround(value(name, index));
  }

  [[nodiscard]] std::vector<std::vector<Index>> confusion() const {
    std::vector<Index> counts(classes_ * classes_);
    check(mlp_metrics_confusion(metrics_.get(), counts.data(), classes_));
    std::vector<std::vector<Index>> rows;
    for (auto row = counts.begin(); row != counts.end(); row += classes_)
      rows.emplace_back(row, row + classes_);
    return rows;
  }

  void print_confusion() const {
    if (classes_ > kMostInText)
      return say("\nThe confusion matrix is too wide to show: see --json or mlp report.");
    say("\nConfusion matrix (a row for each true class, a column for each predicted one)");
    Grid grid{names_};
    grid[0].insert(grid[0].begin(), "");
    for (const std::vector<Index>& counts : confusion()) {
      Names row{names_[grid.size() - 1]};
      for (const Index number : counts) row.push_back(std::to_string(number));
      grid.push_back(std::move(row));
    }
    say_grid(grid, Align::right);
  }

  client::Metrics metrics_;
  std::vector<report::Figure> figures_;  // of a regression
  Names names_;
  Index classes_;
  bool is_regression_;
  bool has_derivatives_;
};

Exit eval(const Arguments& arguments) {
  const client::Model model = load_model(arguments);
  const table::Data data = load_data(model.get(), arguments, table::Purpose::evaluate);
  const Evaluation evaluation(model.get(), data.dataset.get(), threads(arguments));
  if (arguments.has("--json")) {
    evaluation.print_json();
  } else {
    evaluation.print_text();
  }
  return Exit::success;
}

}  // namespace

Command eval_command() {
  return Command{
      "eval",
      "Measure a model on rows whose targets are known",
      {model_argument(), json_flag(), precision_flag(), threads_flag()},
      {"mlp eval iris.h5 data/iris.csv",
       "mlp eval mnist.h5 t10k-images-idx3-ubyte.gz --labels t10k-labels-idx1-ubyte.gz --json"},
      eval}
      .add(data_flags(table::Purpose::evaluate));
}

}  // namespace mlp::app
