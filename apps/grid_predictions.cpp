#include "grid_predictions.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "console.hpp"
#include "describe.hpp"
#include "table/cell.hpp"
#include "table/grid/output.hpp"

namespace mlp::app {
namespace {

using table::Index;
using table::Names;

bool holds_predictions(const std::string& path) {
  mlp_archive* opened = nullptr;
  if (mlp_archive_open(path.c_str(), 0, &opened) != MLP_OK) return false;
  const client::Archive archive(opened);
  const auto source = make<client::Array>(mlp_archive_read_attribute, opened, "/", "source");
  const char* const text = source ? mlp_array_text(source.get(), 0) : nullptr;
  return text != nullptr && text == table::kGridOutputSource;
}

// Makes each index of a class its label, if all labels are numbers. Otherwise returns the labels.
Names to_labels(std::vector<double>& indices, const Names& labels) {
  std::vector<double> numbers;
  for (const std::string& label : labels) {
    const std::optional<double> number = table::parse_number(label);
    if (!number || std::abs(*number) >= table::kLeastInexact ||
        std::count(numbers.begin(), numbers.end(), *number) > 0)
      return labels;
    numbers.push_back(*number);
  }
  for (double& index : indices)
    index = std::isnan(index) ? index : numbers[static_cast<Index>(index)];
  return {};
}

}  // namespace

int grid_output_flags(const std::string& path, int flags) {
  std::error_code absent;
  if ((flags & MLP_FILE_FORCE) != 0 || !std::filesystem::is_regular_file(path, absent) ||
      !table::is_netcdf_or_hdf5(path))
    return flags;
  if (!holds_predictions(path))
    fail(MLP_ERROR_ARGUMENT,
         "{}: will not replace a NetCDF or HDF5 file of other data unless forced", path);
  return flags | MLP_FILE_FORCE;
}

Index write_grid_predictions(const mlp_model* model, const table::Data& data, int threads,
                             OutputFile& file) {
  if (!data.grid)
    fail(MLP_ERROR_ARGUMENT,
         "only predictions from NetCDF or HDF5 variables have a grid for a .nc file. Write .csv or "
         ".h5");
  const Index rows = mlp_dataset_rows(data.dataset.get());
  const Index outputs = mlp_model_outputs(model);
  std::vector<double> y(rows * outputs);
  std::vector<std::int32_t> classes(mlp_model_classes(model) > 0 ? rows : 0);
  std::vector<double> spread(mlp_model_members(model) > 1 ? y.size() : 0);
  check(mlp_predict_dataset_ex(model, data.dataset.get(), 0, rows, y.data(), outputs,
                               classes.empty() ? nullptr : classes.data(),
                               spread.empty() ? nullptr : spread.data(), nullptr, nullptr, 0,
                               threads),
        MLP_NAN_ROWS);

  const Names names = output_names(model);
  const Names units = table::target_units(model);
  const Names numbers = task_of(model) == "regression" ? names : probability_names(model);
  std::vector<table::GridColumn> columns;
  for (const auto& [prefix, values] : {std::pair{"", &y}, {"spread_", &spread}}) {
    for (Index output = 0; output < outputs && !values->empty(); ++output) {
      columns.push_back({prefix + numbers[output],
                         &(*values)[output],
                         outputs,
                         numbers == names ? units[output] : "",
                         {}});
    }
  }
  std::vector<double> labels(classes.begin(), classes.end());
  std::replace(labels.begin(), labels.end(), -1.0, double{NAN});
  if (!labels.empty())
    columns.push_back({names[0], labels.data(), 1, "", to_labels(labels, class_labels(model))});
  table::write_on_grid(*data.grid, columns, [&](std::string_view bytes) { file.write(bytes); });
  file.commit();

  Index empty = 0;
  for (Index row = 0; row < rows; ++row) empty += std::isnan(y[row * outputs]) ? 1 : 0;
  return empty;
}

}  // namespace mlp::app
