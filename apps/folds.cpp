#include "folds.hpp"

#include <cmath>

#include "console.hpp"
#include "describe.hpp"
#include "ranks.hpp"

namespace mlp::app {
namespace {

using table::Index;

// Sums over held-out rows, which add up over ranks and over folds.
struct Sums {
  double rows = 0;
  double loss = 0;
  double right = 0;
  std::vector<double> squared_errors;  // for each output of a regression

  void add(const Sums& other) {
    rows += other.rows;
    loss += other.loss;
    right += other.right;
    squared_errors.resize(other.squared_errors.size());
    for (std::size_t at = 0; at < squared_errors.size(); ++at)
      squared_errors[at] += other.squared_errors[at];
  }

  // As in mlp eval, the mean over the outputs.
  [[nodiscard]] double rmse() const {
    double sum = 0;
    for (const double squared : squared_errors) sum += std::sqrt(squared / rows);
    return sum / static_cast<double>(squared_errors.size());
  }

  [[nodiscard]] Json json() const {
    Json json;
    json.set("rows", std::int64_t{std::llround(rows)}).set("loss", loss / rows);
    return squared_errors.empty() ? json.set("accuracy", right / rows) : json.set("rmse", rmse());
  }

  [[nodiscard]] std::string text() const {
    if (rows == 0) return "no row to score";
    return fmt::format("{}, loss {:.4g}, on {}",
                       squared_errors.empty() ? fmt::format("accuracy {:.2f}%", 100 * right / rows)
                                              : fmt::format("RMSE {:.6g}", rmse()),
                       loss / rows, table::counted(std::llround(rows), "held-out row"));
  }
};

Sums score(const mlp_model* model, const mlp_dataset* held_out) {
  client::Metrics metrics;
  if (mlp_dataset_rows(held_out) > 0) {
    mlp_metrics* made = nullptr;
    const mlp_status status =
        mlp_evaluate(model, held_out, std::stoi(mlp_model_option(model, "threads")), &made);
    metrics.reset(made);
    check(status, MLP_NAN_ROWS);
  }
  const auto value = [&](const char* name, Index index = MLP_OVERALL) {
    double result = 0;
    if (metrics) check(mlp_metrics_get(metrics.get(), name, index, &result));
    return result;
  };
  const double rows = value("rows");
  const auto total = [&](double mean) { return sum_over_ranks(rows > 0 ? rows * mean : 0); };
  const bool is_regression = task_of(model) == "regression";
  Sums sums{total(1), total(value("loss")), is_regression ? 0 : total(value("accuracy")), {}};
  for (Index output = 0; is_regression && output < mlp_model_outputs(model); ++output)
    sums.squared_errors.push_back(total(std::pow(value("rmse", output), 2)));
  return sums;
}

}  // namespace

Flag folds_flag() {
  return {"--folds", "K",
          "first train K models, each without a Kth of the rows, and score them there"};
}

int fold_count(const Arguments& arguments) {
  if (!arguments.has("--folds")) return 0;
  const int folds = arguments.count("--folds").value_or(0);
  if (folds < 2) fail(MLP_ERROR_ARGUMENT, "--folds takes 2 or more, not {}", folds);
  if (arguments.has("--resume")) {
    fail(MLP_ERROR_ARGUMENT,
         "--folds cannot go with --resume, whose model has seen every row: leave one of them out");
  }
  return folds;
}

Json cross_validate(const mlp_model* start, const mlp_dataset* dataset,
                    const mlp_dataset* validation, int folds) {
  const Index rows = reduce_over_ranks(mlp_dataset_rows(dataset), MLP_SUM);
  const Index most = reduce_over_ranks(mlp_dataset_rows(dataset), MLP_MAX);
  if (folds > most) {
    fail(MLP_ERROR_ARGUMENT, "--folds {} needs as many rows{}, but there are {}", folds,
         most < rows ? " on one rank" : "", most);
  }
  const std::int64_t seed = std::stoll(mlp_model_option(start, "seed"));
  Sums all;
  std::vector<Json> each;
  for (int fold = 0; fold < folds; ++fold) {
    mlp_dataset* rest = nullptr;
    const auto held_out =
        make<client::Dataset>(mlp_dataset_fold, dataset, fold, folds, seed, &rest);
    const client::Dataset training(rest);
    const auto model = make<client::Model>(mlp_model_copy, start);
    check(mlp_trainer_fit(trainer_for_ranks(model.get(), nullptr).get(), rest, validation),
          MLP_NOT_CONVERGED);
    const Sums sums = score(model.get(), held_out.get());
    note("{:<9} {}", fmt::format("Fold {}:", fold + 1), sums.text());
    each.push_back(sums.json());
    all.add(sums);
  }
  const Index skipped = rows - std::llround(all.rows);
  note("Folds:    cross-validated {}{}", all.text(),
       skipped > 0 ? fmt::format("; {} more could not be predicted", skipped) : "");
  return all.json().set("skipped_rows", skipped).set("folds", each);
}

}  // namespace mlp::app
