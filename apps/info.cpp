#include <cmath>

#include "commands.hpp"
#include "console.hpp"
#include "describe.hpp"
#include "input.hpp"
#include "table/cell.hpp"

namespace mlp::app {
namespace {

using table::counted;
using table::Index;
using table::listed;
using table::Names;

void add_targets(const mlp_schema* schema, Index classes, Grid& grid) {
  if (const Names targets = table::target_names(schema); !targets.empty()) {
    grid.push_back({targets.size() == 1 ? "Target" : "Targets", listed(targets)});
  }
  if (const Names names = table::class_names(schema); classes > 0) {
    grid.push_back(
        {"Classes", std::to_string(classes) + (names.empty() ? "" : ": " + listed(names))});
  }
}

// The columns, with the range that a model was trained on if there is one.
void show_columns(const mlp_schema* schema, Index columns, const std::vector<double>& lowest = {},
                  const std::vector<double>& highest = {}) {
  constexpr Index kMostShown = 40;
  const bool has_schema = mlp_schema_columns(schema) > 0;
  if (!has_schema && (lowest.empty() || columns > kMostShown)) return;
  const Index shown = columns > kMostShown ? kMostShown / 4 : columns;
  Grid grid;
  for (Index column = 0, input = 0; column < shown; ++column) {
    const std::string name = has_schema ? mlp_schema_column_name(schema, column) : "";
    const Names categories = has_schema ? table::category_names(schema, column) : Names();
    std::string values = categories.empty() ? "numbers" : listed(categories);
    if (categories.empty() && !lowest.empty() && lowest[input] <= highest[input]) {
      // Enough digits to tell the ends of 1e9 +/- 1 apart.
      const double ratio = std::abs(highest[input]) / (highest[input] - lowest[input]);
      const int digits =
          6 + (std::isfinite(ratio) && ratio > 100 ? static_cast<int>(std::log10(ratio)) - 1 : 0);
      values = fmt::format("{:.{}g} to {:.{}g}", lowest[input], digits, highest[input], digits);
    }
    if (has_schema && mlp_schema_column_has_gaps(schema, column) == 1)
      values += " (gaps are filled)";
    grid.push_back({"  " + (name.empty() ? std::to_string(column + 1) : name), values});
    input += std::max<Index>(1, std::ssize(categories));
  }
  if (shown < columns) grid.push_back({"  ...", fmt::format("and {} more", columns - shown)});
  say("\nFeatures{}",
      lowest.empty() || lowest[0] > highest[0] ? "" : ", and their range in training");
  say_grid(grid, Align::left);
}

void show_settings(const mlp_model* model) {
  Grid grid;
  for (Index option = 0; option < mlp_option_count(); ++option) {
    const std::string name = mlp_option_name(option);
    // "auto" too has been settled to some value, which is worth knowing.
    const std::string value = mlp_model_option(model, name.c_str());
    const std::string usual = mlp_option_default(option);
    const std::optional<double> number = table::parse_number(value, '.');
    if (name == "optimizer" ||
        (value != usual && (!number || number != table::parse_number(usual, '.')))) {
      grid.push_back({"  " + name, value});
    }
  }
  say("\nSettings, besides those at a fixed default");
  say_grid(grid, Align::left);
}

void show_model(const std::string& path) {
  const auto owner = make<client::Model>(mlp_model_load, path.c_str());
  const mlp_model* const model = owner.get();
  const mlp_schema* const schema = mlp_model_schema(model);
  Grid grid{{"Model", path}, {"Task", task_of(model)}, {"Network", describe_network(model)}};
  if (const std::string transforms = describe_transforms(model); !transforms.empty())
    grid.push_back({"Transforms", transforms});
  add_targets(schema, mlp_model_classes(model), grid);
  if (const Index best = mlp_model_best_epoch(model); mlp_model_epochs(model) > 0) {
    grid.push_back({"Training", describe_run(model)});
    grid.push_back(
        {"Weights", fmt::format("of epoch {}: {}", best,
                                describe_losses(history_at(model, "loss", best),
                                                history_at(model, "validation_loss", best)))});
  }
  say_grid(grid, Align::left);
  if (const Grid nodes = describe_nodes(model); !nodes.empty() && mlp_model_members(model) == 1) {
    say("");
    say_grid(nodes, Align::left);
  }

  const Index inputs = mlp_model_inputs(model);
  std::vector<double> lowest(inputs);
  std::vector<double> highest(inputs);
  check(mlp_model_get_input_range(model, lowest.data(), highest.data(), inputs));
  show_columns(schema, mlp_schema_columns(schema) > 0 ? mlp_schema_columns(schema) : inputs, lowest,
               highest);
  if (mlp_model_epochs(model) > 0) show_settings(model);
}

void show_dataset(const std::string& path) {
  // A small budget leaves the rows in the file.
  const auto owner = make<client::Dataset>(mlp_dataset_open, path.c_str(), Index{64} << 20U, 0, 1);
  const mlp_dataset* const dataset = owner.get();
  const int type = mlp_dataset_type(dataset);
  Grid grid{
      {"Dataset", path},
      {"Rows", std::to_string(mlp_dataset_rows(dataset))},
      {"Features",
       fmt::format("{}, as {}", mlp_dataset_columns(dataset),
                   type == MLP_UINT8 ? "uint8" : (type == MLP_FLOAT32 ? "float32" : "float64"))}};
  if (const Index targets = mlp_dataset_targets(dataset); targets > 0)
    grid.push_back({"Outputs", std::to_string(targets)});
  add_targets(mlp_dataset_schema(dataset), mlp_dataset_classes(dataset), grid);
  say_grid(grid, Align::left);
  show_columns(mlp_dataset_schema(dataset), mlp_dataset_columns(dataset));
}

Exit info(const Arguments& arguments) {
  if (!arguments.has("DATA")) {
    show_system();
    return Exit::success;
  }
  const table::Request request = data_request(arguments);
  mlp_file_kind kind = MLP_KIND_OTHER;
  const bool is_whole_file = table::file_of(request.data) == request.data;
  if (is_whole_file) check(mlp_file_identify(request.data.c_str(), &kind));
  const bool is_ours = kind == MLP_KIND_MODEL || kind == MLP_KIND_DATASET;
  if (is_ours && !request.more_data.empty())
    fail(MLP_ERROR_ARGUMENT, "info describes one model or dataset at a time");
  std::optional<Grid> contents;
  if (is_whole_file && !is_ours && request.features.empty()) {
    table::refuse_foreign_model(request.data);
    contents = table::list_contents(request.data, request.allow_external);
  }
  if (kind == MLP_KIND_MODEL) {
    show_model(request.data);
  } else if (kind == MLP_KIND_DATASET) {
    show_dataset(request.data);
  } else if (contents) {
    if (kind != MLP_KIND_OTHER) {
      say("An HDF5 file with {}", counted(std::ssize(*contents), "array"));
    } else if (table::is_netcdf_or_hdf5(request.data)) {
      say("A classic NetCDF file with {}", counted(std::ssize(*contents), "variable"));
    } else {
      say("A NumPy archive with {}", counted(std::ssize(*contents), "array"));
    }
    for (Names& entry : *contents) entry[0].insert(0, "  ");
    say_grid(*contents, Align::left);
  } else {
    for (const std::string& line : table::survey(request)) say("{}", line);
  }
  return Exit::success;
}

}  // namespace

Command info_command() {
  std::vector<Flag> flags = data_flags(table::Purpose::train, Flag::optional);
  flags.front().help = "a model, or anything that mlp train reads; without it, this machine";
  return Command{"info",
                 "Describe a model, a file of data, or this machine",
                 flags,
                 {"mlp info", "mlp info iris.h5", "mlp info data/iris.csv"},
                 info}
      .add(column_flags());
}

}  // namespace mlp::app
