#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "commands.hpp"
#include "console.hpp"
#include "describe.hpp"
#include "grid_predictions.hpp"
#include "input.hpp"
#include "output.hpp"
#include "table/cell.hpp"

namespace mlp::app {
namespace {

using table::Index;
using table::Names;

// A spreadsheet takes a cell that begins like a formula for one, quotes or not. An apostrophe in
// front keeps it text.
std::string csv_cell(const std::string& text) {
  const bool is_formula = text.find_first_of("=+-@\t\r") == 0 && !table::parse_number(text);
  if (!is_formula && text.find_first_of(",;\t\"\r\n") == std::string::npos &&
      !text.starts_with('#'))
    return text;
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char byte : text) cell.append(byte == '"' ? 2 : 1, byte);
  return cell + '"';
}

// Rows of CSV: the labels, if the model has any, and then the numbers.
class CsvRows {
 public:
  CsvRows(const mlp_model* model, char delimiter)
      : delimiter_(delimiter),
        outputs_(mlp_model_outputs(model)),
        task_(task_of(model)),
        names_(output_names(model)),
        probabilities_(probability_names(model)),
        threshold_(gives_logits(model) ? 0 : 0.5) {
    const Names classes = class_labels(model);
    std::transform(classes.begin(), classes.end(), std::back_inserter(labels_), csv_cell);
    for (Index output = 0; output < outputs_ && task_ == "multilabel"; ++output) {
      for (const bool on : {false, true})
        labels_.push_back(csv_cell(table::label_word(mlp_model_schema(model), output, on)));
    }

    // The network computes in float32. Only an offset that dwarfs the scale needs more digits.
    std::vector<double> offset(outputs_);
    std::vector<double> scale(outputs_);
    check(mlp_model_get_scaling(model, MLP_OUTPUTS, offset.data(), scale.data(), outputs_));
    for (Index output = 0; output < outputs_; ++output) {
      const double size = std::abs(scale[output]);
      needs_double_.push_back(std::abs(offset[output]) > 8 * size || size > 1e30 || size < 1e-30);
    }
  }

  [[nodiscard]] std::string header() const {
    std::string text;
    for (const Names& names : {names_, probabilities_}) {
      for (const std::string& name : names) text += csv_cell(name) + delimiter_;
    }
    text.back() = '\n';
    return text;
  }

  // Returns whether the row has a prediction.
  bool append(const double* y, std::int32_t label, std::string& text) const {
    if (std::any_of(y, y + outputs_, [](double value) { return std::isnan(value); })) {
      // Readers pass over a blank line, which would shift all the rows below it.
      const std::size_t delimiters = names_.size() + probabilities_.size() - 1;
      text += delimiters == 0 ? "\"\"\n" : std::string(delimiters, delimiter_) + '\n';
      return false;
    }
    if (task_ == "multilabel") {
      for (Index output = 0; output < outputs_; ++output) {
        (text += labels_[2 * output + (y[output] > threshold_ ? 1 : 0)]) += delimiter_;
      }
    } else if (!labels_.empty()) {
      (text += labels_[label]) += delimiter_;
    }
    for (Index output = 0; output < outputs_; ++output) {
      std::array<char, 32> digits;
      char* const end =
          needs_double_[output]
              ? std::to_chars(digits.begin(), digits.end(), y[output]).ptr
              : std::to_chars(digits.begin(), digits.end(), static_cast<float>(y[output])).ptr;
      *end = output + 1 < outputs_ ? delimiter_ : '\n';
      text.append(digits.data(), end + 1);
    }
    return true;
  }

 private:
  char delimiter_;
  Index outputs_;
  std::string task_;
  Names names_;
  Names probabilities_;
  double threshold_;
  Names labels_;  // as cells: each class, or off and on for each output
  std::vector<bool> needs_double_;
};

// Returns the number of rows without a prediction.
Index write_csv(const mlp_model* model, const mlp_dataset* dataset, int threads, char delimiter,
                OutputFile& file) {
  const CsvRows csv(model, delimiter);
  const Index outputs = mlp_model_outputs(model);
  const Index rows = mlp_dataset_rows(dataset);
  const Index run = std::min(rows, std::max<Index>(64, (1 << 17) / outputs));
  std::vector<double> y(run * outputs);
  std::vector<std::int32_t> labels(run);
  std::string text = csv.header();
  Index empty = 0;
  for (Index first = 0; first < rows; first += run) {
    const Index count = std::min(run, rows - first);
    check(mlp_predict_dataset(model, dataset, first, count, y.data(), outputs,
                              mlp_model_classes(model) > 0 ? labels.data() : nullptr, threads),
          MLP_NAN_ROWS);
    for (Index row = 0; row < count; ++row)
      empty += csv.append(&y[row * outputs], labels[row], text) ? 0 : 1;
    file.write(text);
    text.clear();
  }
  file.commit();
  return empty;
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
    check(mlp_predictions_save(model.get(), data.dataset.get(), output.c_str(), flags,
                               threads(arguments), &empty),
          MLP_NAN_ROWS);
  } else if (on_grid) {
    OutputFile file(output, flags);
    empty = write_grid_predictions(model.get(), data, threads(arguments), file);
  } else {
    OutputFile file(output, flags);
    empty = write_csv(model.get(), data.dataset.get(), threads(arguments),
                      lower.ends_with(".tsv") ? '\t' : ',', file);
  }
  if (empty > 0) note("No prediction for {} of {}", empty, table::counted(data.rows_read, "row"));
  if (!output.empty()) note("Wrote {} to {}", table::counted(data.rows_read, "row"), output);
  return Exit::success;
}

}  // namespace

Command predict_command() {
  return Command{
      "predict",
      "Predict each row of a file",
      {model_argument(), threads_flag()},
      {"mlp predict iris.h5 data/iris.csv", "mlp predict iris.h5 data/iris.csv -o predictions.csv",
       "mlp predict model.h5 run.h5:/state -o predictions.h5"},
      predict}
      .add(output_flags("OUT",
                        "a .csv, .tsv, .h5 or .nc file; by default CSV goes to standard output",
                        Flag::optional))
      .add(data_flags(table::Purpose::predict));
}

}  // namespace mlp::app
