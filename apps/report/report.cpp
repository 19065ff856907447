#include "report/report.hpp"

#include <utility>

#include "report/sections.hpp"

namespace mlp::report {
namespace {

// Blue and orange stay apart under the common kinds of colour blindness. Doubled braces are fmt's.
constexpr const char* kStyle = R"(
:root {{ --ink: #1c2330; --soft: #566070; --rule: #e3e7ed; --blue: #1f62b8; --orange: #c9560c }}
body {{ font: 14px/1.45 system-ui, sans-serif; color: var(--ink); background: #fff;
  max-width: 1010px; margin: 0 auto; padding: 20px 24px 40px; overflow-wrap: break-word }}
h1 {{ font-size: 24px; margin: 0 }}
h2 {{ font-size: 17px; margin: 22px 0 10px; padding-top: 14px; border-top: 1px solid var(--rule) }}
h3 {{ font-size: 15px; margin: 18px 0 4px }}
p {{ margin: 4px 0; color: var(--soft) }}
figure {{ margin: 0 0 6px; min-width: 0; break-inside: avoid }}
figcaption {{ font-weight: 600; margin-bottom: 6px }}
summary {{ cursor: pointer; color: var(--blue) }}
table {{ border-collapse: collapse; font-variant-numeric: tabular-nums }}
th, td {{ text-align: left; padding: 3px 18px 3px 0; border-bottom: 1px solid var(--rule) }}
th {{ font-weight: 400; color: var(--soft); white-space: nowrap }}
td {{ white-space: pre-wrap; max-width: 240px }}
.n {{ text-align: right; white-space: nowrap }}
.tiles {{ display: flex; flex-wrap: wrap; gap: 6px 36px; margin: 6px 0 14px }}
dt {{ color: var(--soft); font-size: 12px }}
dd {{ margin: 0; font-size: 19px; font-weight: 600 }}
.curves, .pair, .triple {{ display: grid; gap: 8px 18px; align-items: start }}
@media (min-width: 700px) {{
  .curves {{ grid-template-columns: 610fr 380fr }}
  .pair {{ grid-template-columns: 6fr 5fr }}
  .triple {{ grid-template-columns: 1fr 1fr 1fr }}
}}
.settings {{ columns: 280px; column-gap: 36px; margin-top: 14px }}
.settings table {{ width: 100%; break-inside: avoid; margin-bottom: 14px }}
.settings td:first-child {{ width: 55% }}
svg {{ display: block; width: 100%; font-size: 11.5px }}
text {{ fill: var(--soft); pointer-events: none }}
.middle {{ text-anchor: middle }}
.end {{ text-anchor: end }}
.on-dark {{ fill: #fff }}
.zero {{ fill: #b5bcc7 }}
.on-light {{ fill: var(--ink) }}
path, .frame {{ fill: none; stroke-linecap: round; stroke-linejoin: round }}
.grid {{ stroke: var(--rule) }}
.frame {{ stroke: #9aa3b0 }}
.guide {{ stroke: var(--ink); stroke-dasharray: 3 4 }}
.curve {{ stroke-width: 1.6 }}
.dot {{ stroke-width: 6 }}
.first, .points {{ stroke: var(--blue) }}
.second {{ stroke: var(--orange) }}
.bars, .right {{ fill: var(--blue) }}
.wrong {{ fill: var(--orange) }}
)";

// The policy lets the page run and fetch nothing.
constexpr const char* kPage = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="libmlp {0}">
<title>{1}</title>
<style>{2}</style>
</head>
<body>
<h1>{1}</h1>
<p>{3}</p>
<h2>Training</h2>
{4}{5}<h2>Settings</h2>
{6}</body>
</html>
)";

Html fit_section(const Subject& subject) {
  const Scores scores(subject);
  Html html = markup("<h2>Fit on {}</h2>\n", subject.data_name);
  if (scores.get("skipped_rows") > 0) {
    html +=
        markup("<p>Rows left out for lack of a prediction: {}</p>\n", scores.count("skipped_rows"));
  }
  const bool regression = std::string_view(mlp_model_option(subject.model, "task")) == "regression";
  html += regression ? regression_fit(subject, scores) : classifier_fit(subject, scores);
  return html;
}

Html network_table(const Subject& subject) {
  const mlp_model* const model = subject.model;
  if (!subject.nodes.empty()) {
    return outcome_table(subject.nodes[0], std::ssize(subject.nodes) - 1,
                         [&](Index node) { return subject.nodes[node + 1]; });
  }
  std::vector<Row> layers;
  for (Index layer = 0; layer < mlp_model_layers(model); ++layer) {
    layers.push_back({std::to_string(layer), mlp_model_layer_activation(model, layer),
                      grouped(mlp_model_layer_inputs(model, layer)),
                      grouped(mlp_model_layer_outputs(model, layer))});
  }
  return table({"Layer", "Activation", "Inputs", "Outputs"}, layers, 2);
}

Html settings_section(const Subject& subject) {
  const mlp_model* const model = subject.model;
  Html groups;
  std::vector<Row> rows;
  for (Index option = 0; option < mlp_option_count(); ++option) {
    const std::string group = mlp_option_group(option);
    std::string value;
    for (const char letter : std::string_view(mlp_model_option(model, mlp_option_name(option)))) {
      value += letter == ',' ? ", " : std::string(1, letter);  // so that a long list wraps
    }
    rows.push_back({mlp_option_name(option), value});
    if (option + 1 < mlp_option_count() && group == mlp_option_group(option + 1)) continue;
    groups += table({group, ""}, std::exchange(rows, {}), 2);
  }
  return markup(
      "{}{}<div class=settings>{}</div>\n", network_table(subject),
      subject.transforms.empty() ? Html() : markup("<p>Transforms: {}</p>\n", subject.transforms),
      groups);
}

}  // namespace

Scores::Scores(const Subject& subject) {
  mlp_metrics* metrics = nullptr;
  client::check(mlp_evaluate(subject.model, subject.data, subject.threads, &metrics), MLP_NAN_ROWS);
  metrics_.reset(metrics);
}

double Scores::get(const char* name, Index index) const {
  double value = 0;
  client::check(mlp_metrics_get(metrics_.get(), name, index, &value));
  return value;
}

Html outcome_table(const Row& heading, Index count, const std::function<Row(Index)>& row) {
  constexpr Index kMaxOpenRows = 20;
  std::vector<Row> rows;
  for (Index index = 0; index < std::min(count, kMaxTableRows); ++index) rows.push_back(row(index));
  if (count <= kMaxOpenRows) return table(heading, rows);
  return markup("<details><summary>Show {} {}</summary>{}</details>\n",
                count > kMaxTableRows ? "the first" : "all", grouped(std::ssize(rows)),
                table(heading, rows));
}

std::string render(const Subject& subject) {
  return markup(kPage, mlp_version(), subject.model_name, markup(kStyle),
                markup("A {} model: {}", mlp_model_option(subject.model, "task"), subject.network),
                training_section(subject), subject.data != nullptr ? fit_section(subject) : Html(),
                settings_section(subject))
      .source();
}

}  // namespace mlp::report
