#include <algorithm>

#include "commands.hpp"
#include "console.hpp"
#include "csv_predictions.hpp"
#include "describe.hpp"
#include "grid_predictions.hpp"
#include "input.hpp"
#include "output.hpp"
#include "table/cell.hpp"

namespace mlp::app {
namespace {

using table::Index;

void note_extrapolation(const mlp_model* model, const mlp_dataset* dataset) {
  const Index rows = mlp_dataset_rows(dataset);
  std::vector<std::int32_t> outside(std::min<Index>(rows, 1 << 16));
  Index count = 0;
  std::string first_case;
  for (Index first = 0; first < rows; first += std::ssize(outside)) {
    const Index run = std::min<Index>(std::ssize(outside), rows - first);
    check(mlp_find_extrapolation_dataset(model, dataset, first, run, outside.data()));
    for (Index row = 0; row < run; ++row) {
      if (outside[row] >= 0 && ++count == 1)
        first_case =
            fmt::format("row {}, in {}", first + row + 1, input_names(model)[outside[row]]);
    }
  }
  if (count > 0) {
    note("Outside the range that the model was trained on: {} of {} (the first is {})", count,
         table::counted(rows, "row"), first_case);
  }
}

Exit predict(const Arguments& arguments) {
  const std::string output = arguments.text("--output") == "-" ? "" : arguments.text("--output");
  const std::string lower = table::lowered(output);
  const bool as_hdf5 = lower.ends_with(".h5") || lower.ends_with(".hdf5");
  for (const char* packed : {".gz", ".bz2", ".xz", ".zst", ".zip"}) {
    if (lower.ends_with(packed)) {
      fail(MLP_ERROR_ARGUMENT,
           "predictions are not written as {}: leave out -o and pipe them, as in | gzip > p.csv.gz",
           packed);
    }
  }
  const bool on_grid = lower.ends_with(".nc") || lower.ends_with(".nc4");
  const int derivatives = (arguments.has("--jacobian") ? MLP_FILE_JACOBIAN : 0) |
                          (arguments.has("--hessian") ? MLP_FILE_HESSIAN : 0);
  if (on_grid && derivatives != 0)
    fail(MLP_ERROR_ARGUMENT, "a .nc file takes no --jacobian or --hessian: write .h5 or .csv");
  const int flags =
      on_grid ? grid_output_flags(output, file_flags(arguments)) : file_flags(arguments);
  if (!output.empty()) {
    guard_output(output, as_hdf5 ? MLP_KIND_PREDICTIONS : MLP_KIND_OTHER, flags,
                 input_files(arguments));
  }
  const client::Model model = load_model(arguments);
  const table::Data data = load_data(model.get(), arguments, table::Purpose::predict);
  Index empty = 0;
  if (as_hdf5) {
    check(mlp_predictions_save(model.get(), data.dataset.get(), output.c_str(), flags | derivatives,
                               threads(arguments), &empty),
          MLP_NAN_ROWS);
  } else if (on_grid) {
    OutputFile file(output, flags);
    empty = write_grid_predictions(model.get(), data, threads(arguments), file);
  } else {
    OutputFile file(output, flags);
    empty = write_csv_predictions(model.get(), data.dataset.get(), derivatives,
                                  lower.ends_with(".tsv") ? '\t' : ',', threads(arguments), file);
  }
  note_extrapolation(model.get(), data.dataset.get());
  if (empty > 0) note("No prediction for {} of {}", empty, table::counted(data.rows_read, "row"));
  if (!output.empty()) note("Wrote {} to {}", table::counted(data.rows_read, "row"), output);
  return Exit::success;
}

}  // namespace

Command predict_command() {
  return Command{
      "predict",
      "Predict each row of a file",
      {model_argument(),
       {"--jacobian", "", "also write each output's derivative by each input"},
       {"--hessian", "", "also write the second derivatives"},
       precision_flag(),
       threads_flag()},
      {"mlp predict iris.h5 data/iris.csv", "mlp predict iris.h5 data/iris.csv -o predictions.csv",
       "mlp predict model.h5 run.h5:/state --jacobian --precision float64 -o predictions.h5"},
      predict}
      .add(output_flags("OUT",
                        "a .csv, .tsv, .h5 or .nc file; by default CSV goes to standard output",
                        Flag::optional))
      .add(data_flags(table::Purpose::predict));
}

}  // namespace mlp::app
