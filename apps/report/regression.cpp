#include <algorithm>
#include <numeric>

#include "report/chart.hpp"
#include "report/sections.hpp"

namespace mlp::report {
namespace {

constexpr Index kMaxPlotted = 12;

// All outputs, or those with the lowest R².
std::vector<Index> outputs_to_plot(Index outputs, const Scores& scores) {
  std::vector<Index> chosen(outputs);
  std::iota(chosen.begin(), chosen.end(), 0);
  if (outputs <= kMaxPlotted) return chosen;
  std::ranges::stable_sort(chosen, {}, [&](Index output) {
    const double r2 = scores.get("r2", output);
    return std::isnan(r2) ? 1 : r2;
  });
  chosen.resize(kMaxPlotted);
  return chosen;
}

// For each output, its column among the data's targets.
std::vector<Index> target_columns(const Subject& subject) {
  const auto names_in = [](const mlp_schema* schema) {
    std::vector<const char*> names(mlp_schema_targets(schema));
    for (Index index = 0; const char*& name : names) name = mlp_schema_target_name(schema, index++);
    return names;
  };
  const auto wanted = names_in(mlp_model_schema(subject.model));
  const auto present = names_in(mlp_dataset_schema(subject.data));
  std::vector<Index> columns(mlp_model_outputs(subject.model));
  std::iota(columns.begin(), columns.end(), 0);
  if (wanted.empty() || present.empty()) return columns;
  std::vector<Index> by_name(columns.size());
  client::check(mlp_match_names(wanted.data(), std::ssize(wanted), present.data(),
                                std::ssize(present), by_name.data()));
  // The evaluation has succeeded, so names that do not match are empty ones.
  return std::ranges::count(by_name, -1) == 0 ? by_name : columns;
}

// Calls visit(plot, true value, prediction) for each row, holding only a block of rows at a time.
template <class Visit>
void for_each_pair(const Subject& subject, std::span<const Index> plotted, Visit visit) {
  const Index outputs = mlp_model_outputs(subject.model);
  const Index targets = mlp_dataset_targets(subject.data);
  const Index rows = mlp_dataset_rows(subject.data);
  const Index block = std::clamp<Index>((Index{1} << 18) / std::max(outputs, targets), 1, rows);
  const std::vector<Index> columns = target_columns(subject);
  std::vector<double> predicted(block * outputs);
  std::vector<double> truth(block * targets);
  for (Index first = 0; first < rows; first += block) {
    const Index count = std::min(block, rows - first);
    client::check(mlp_predict_dataset(subject.model, subject.data, first, count, predicted.data(),
                                      outputs, nullptr, subject.threads),
                  MLP_NAN_ROWS);
    client::check(mlp_dataset_read(subject.data, first, count, nullptr, truth.data(), nullptr));
    for (Index row = 0; row < count; ++row) {
      for (Index plot = 0; const Index output : plotted) {
        const double actual = truth[row * targets + columns[output]];
        const double guess = predicted[row * outputs + output];
        if (std::isfinite(actual - guess)) visit(plot, actual, guess);
        ++plot;
      }
    }
  }
}

struct Ranges {
  Range values;  // true and predicted
  Range predictions;
  Range residuals{0, 0};

  void add(double actual, double guess) {
    values.include(actual);
    values.include(guess);
    predictions.include(guess);
    residuals.include(actual - guess);
  }
};

class Plots {
 public:
  explicit Plots(const Ranges& ranges)
      : ranges_(ranges),
        true_axis_("true", ranges.values),
        predicted_axis_("predicted", ranges.predictions),
        residual_axis_("true − predicted", ranges.residuals) {}

  void add(double actual, double guess) {
    const double residual = residual_axis_.fraction(actual - guess);
    agreement_.add(true_axis_.fraction(actual), true_axis_.fraction(guess));
    residuals_.add(predicted_axis_.fraction(guess), residual);
    ++histogram_[std::min(static_cast<Index>(residual * kBars), kBars - 1)];
  }

  [[nodiscard]] Html html() const {
    constexpr double kWidth = 325;
    constexpr double kHeight = 290;
    Chart agreement(true_axis_, {"predicted", ranges_.values}, kWidth, kHeight);
    agreement.points(agreement_);
    agreement.guide(-HUGE_VAL, -HUGE_VAL, HUGE_VAL, HUGE_VAL);
    Chart residuals(predicted_axis_, residual_axis_, kWidth, kHeight);
    residuals.points(residuals_);
    residuals.guide(-HUGE_VAL, 0, HUGE_VAL, 0);
    Chart spread(residual_axis_,
                 {"rows", {0, *std::ranges::max_element(histogram_)}, Axis::Kind::whole_numbers},
                 kWidth, kHeight);
    spread.bars(histogram_);
    spread.guide(0, -HUGE_VAL, 0, HUGE_VAL);
    return markup(
        "<div class=triple>{}{}{}</div>\n", figure("Predicted against true", agreement.svg()),
        figure("Residuals", residuals.svg()), figure("Spread of the residuals", spread.svg()));
  }

 private:
  static constexpr Index kBars = 31;

  Ranges ranges_;
  Axis true_axis_;
  Axis predicted_axis_;
  Axis residual_axis_;
  Density agreement_;
  Density residuals_;
  std::vector<double> histogram_ = std::vector<double>(kBars);
};

}  // namespace

std::vector<Figure> regression_figures(const mlp_metrics* metrics, const mlp_dataset* data) {
  // Over so wide a range, the other figures tell only of the largest targets.
  constexpr double kManyDecades = 3;
  std::vector<Figure> figures{
      {"rmse", "RMSE"}, {"mae", "MAE"}, {"r2", "R2"}, {"max_error", "Largest error"}};
  double decades = 0;
  client::check(mlp_metrics_get(metrics, "decades", MLP_OVERALL, &decades));
  if (decades >= kManyDecades) {
    figures.push_back({"median_relative_error", "Median relative error"});
    figures.push_back({"max_relative_error", "Largest relative error"});
  }
  if (mlp_dataset_has_derivatives(data) == 1) {
    figures.push_back({"derivative_rmse", "Derivatives' RMSE"});
    figures.push_back({"derivative_r2", "Derivatives' R2"});
  }
  return figures;
}

Html regression_fit(const Subject& subject, const Scores& scores) {
  const Index outputs = mlp_model_outputs(subject.model);
  const std::vector<Index> plotted = outputs_to_plot(outputs, scores);
  std::vector<Ranges> ranges(plotted.size());
  for_each_pair(subject, plotted,
                [&](Index plot, double actual, double guess) { ranges[plot].add(actual, guess); });
  std::vector<Plots> plots(ranges.begin(), ranges.end());
  for_each_pair(subject, plotted,
                [&](Index plot, double actual, double guess) { plots[plot].add(actual, guess); });

  const std::vector<Figure> figures = regression_figures(scores.handle(), subject.data);
  std::vector<std::pair<std::string, std::string>> headline{{"Rows", scores.count("rows")}};
  Row heading{"Output"};
  for (const auto& [name, plain_title] : figures) {
    std::string& title = heading.emplace_back(plain_title);
    if (title.ends_with("R2")) title.replace(title.size() - 1, 1, "²");
    if (outputs == 1) headline.emplace_back(title, rounded(scores.get(name)));
  }
  if (outputs > 1) headline.emplace_back("Mean R²", rounded(scores.get("r2")));
  Html html = tiles(headline);
  if (outputs > 1) {
    html += outcome_table(heading, outputs, [&](Index output) {
      Row row{subject.outcomes[output]};
      for (const Figure& figure : figures) row.push_back(rounded(scores.get(figure.name, output)));
      return row;
    });
  }
  if (outputs > kMaxPlotted) {
    html += markup("<p>The {} outputs with the lowest R², worst first:</p>\n", kMaxPlotted);
  }
  for (Index plot = 0; const Index output : plotted) {
    html += markup("<h3>{}</h3>\n{}", subject.outcomes[output], plots[plot++].html());
  }
  return html;
}

}  // namespace mlp::report
