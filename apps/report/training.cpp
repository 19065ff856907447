#include <algorithm>

#include "report/chart.hpp"
#include "report/sections.hpp"

namespace mlp::report {
namespace {

std::vector<double> history(const mlp_model* model, const char* name) {
  std::vector<double> values(mlp_model_epochs(model));
  client::check(mlp_model_get_history(model, name, values.data(), std::ssize(values)));
  return values;
}

Range range_of(std::initializer_list<std::span<const double>> curves) {
  Range range;
  for (const auto curve : curves) {
    for (const double value : curve) range.include(value);
  }
  return range;
}

}  // namespace

Html training_section(const Subject& subject) {
  const mlp_model* model = subject.model;
  const Index epochs = mlp_model_epochs(model);
  if (epochs == 0) return markup("<p>This model has no training history.</p>\n");
  const std::vector<double> loss = history(model, "loss");
  const std::vector<double> validation = history(model, "validation_loss");
  const std::vector<double> rate = history(model, "learning_rate");
  const bool validated = std::ranges::any_of(validation, [](double v) { return std::isfinite(v); });
  const Index kept = std::clamp<Index>(mlp_model_best_epoch(model), 1, epochs);
  const Axis by_epoch("epoch", {1, static_cast<double>(epochs)}, Axis::Kind::whole_numbers);
  constexpr double kHeight = 250;

  const Range losses = range_of({loss, validation});
  const bool wide = losses.low > 0 && losses.high > 10 * losses.low;
  Chart loss_chart(by_epoch,
                   {mlp_model_option(model, "loss"), losses,
                    wide ? Axis::Kind::logarithmic : Axis::Kind::linear},
                   610, kHeight);
  if (kept < epochs) {
    loss_chart.guide(static_cast<double>(kept), losses.low, static_cast<double>(kept), losses.high);
  }
  loss_chart.curve(loss, "first", "training");
  if (validated) loss_chart.curve(validation, "second", "validation");

  Range rates = range_of({rate});
  rates.include(0);
  Chart rate_chart(by_epoch, {"learning rate", rates}, 380, kHeight);
  rate_chart.curve(rate, "first");

  std::vector<std::pair<std::string, std::string>> figures{
      {"Weights from epoch", grouped(kept)}, {"Training loss", rounded(loss[kept - 1])}};
  if (validated) figures.emplace_back("Validation loss", rounded(validation[kept - 1]));
  return markup(
      "<p>{}</p>\n{}<div class=curves>{}{}</div>\n", subject.run, tiles(figures),
      figure(kept < epochs ? "Loss, with the kept epoch dashed" : "Loss", loss_chart.svg()),
      figure("Learning rate", rate_chart.svg()));
}

}  // namespace mlp::report
