#include "csv_predictions.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "describe.hpp"
#include "table/cell.hpp"
#include "table/load.hpp"

namespace mlp::app {
namespace {

using table::Index;
using table::Names;

constexpr Index kMostColumns = 1 << 22;  // of one kind of derivative, in text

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

// For each output, whether its values have more digits than a float32 holds. In a float32 network
// only a transform, or an offset that dwarfs the scale, gives them more.
std::vector<bool> needs_double(const mlp_model* model, bool is_float64) {
  const Index outputs = mlp_model_outputs(model);
  std::vector<double> offset(outputs);
  std::vector<double> scale(outputs);
  check(mlp_model_get_scaling(model, MLP_OUTPUTS, offset.data(), scale.data(), outputs));
  std::vector<bool> needs;
  for (Index output = 0; output < outputs; ++output) {
    mlp_transform transform{};
    double power = 0, centre = 0, width = 0;
    check(mlp_model_get_transform(model, MLP_OUTPUTS, output, &transform, &power, &centre, &width));
    needs.push_back(is_float64 || transform != MLP_TRANSFORM_NONE ||
                    std::abs(offset[output]) > 8 * std::abs(scale[output]));
  }
  return needs;
}

// Predictions as CSV: the labels, if the model has any, and then the numbers.
class CsvWriter {
 public:
  // `flags` may ask for MLP_FILE_JACOBIAN and MLP_FILE_HESSIAN.
  CsvWriter(const mlp_model* model, int flags, char delimiter)
      : model_(model),
        delimiter_(delimiter),
        inputs_(mlp_model_inputs(model)),
        outputs_(mlp_model_outputs(model)),
        is_multilabel_(task_of(model) == "multilabel"),
        is_float64_(std::string_view(mlp_model_option(model, "precision")) == "float64"),
        needs_double_(needs_double(model, is_float64_)),
        threshold_(gives_logits(model) ? 0 : 0.5),
        header_(output_names(model)) {
    const Names classes = class_labels(model);
    std::transform(classes.begin(), classes.end(), std::back_inserter(labels_), csv_cell);
    for (Index output = 0; output < outputs_ && is_multilabel_; ++output) {
      for (const bool on : {false, true})
        labels_.push_back(csv_cell(table::label_word(mlp_model_schema(model), output, on)));
    }
    const Names probabilities = probability_names(model);
    const Names values = probabilities.empty() ? header_ : probabilities;
    header_.insert(header_.end(), probabilities.begin(), probabilities.end());
    values_.width = outputs_;
    add_spread_and_derivatives(values, flags);
  }

  // Returns the number of rows without a prediction.
  Index write(const mlp_dataset* dataset, int threads, OutputFile& file) {
    std::string text;
    for (const std::string& name : header_) text += csv_cell(name) + delimiter_;
    text.back() = '\n';
    file.write(text);

    const Index rows = mlp_dataset_rows(dataset);
    const Index width = std::ssize(header_);
    // A run has enough rows to share one reading of the weights, however many classes there are.
    const Index run = std::min(
        rows, std::clamp<Index>(kMostColumns / width, 1, std::max<Index>(16, kRunCells / width)));
    const Index team = threads > 0 ? threads : std::stoi(mlp_system_info("threads"));
    pieces_.resize(std::clamp<Index>(run * width / kLeastPieceCells, 1, std::min(team, run)));
    piece_rows_ = (std::min(run, 1 + kRunCells / width) - 1) / std::ssize(pieces_) + 1;
    // With room for the longest rows, no thread has to allocate, so none can throw.
    for (std::string& piece : pieces_) piece.reserve(piece_rows_ * longest_row());
    for (Part* part : {&values_, &spread_, &jacobian_, &hessian_})
      part->numbers.resize(run * part->width);
    classes_.resize(run);
    Index empty = 0;
    for (Index first = 0; first < rows; first += run) {
      const Index count = std::min(run, rows - first);
      check(mlp_predict_dataset_ex(model_, dataset, first, count, values_.data(), outputs_,
                                   mlp_model_classes(model_) > 0 ? classes_.data() : nullptr,
                                   spread_.data(), jacobian_.data(), hessian_.data(), inputs_,
                                   threads),
            MLP_NAN_ROWS);
      for (Index row = 0; row < count; row += piece_rows_ * std::ssize(pieces_))
        empty += write_pieces(row, count, file);
    }
    file.commit();
    return empty;
  }

 private:
  static constexpr Index kRunCells = 1 << 18;
  static constexpr Index kLeastPieceCells = 1 << 12;
  static constexpr std::size_t kLongestNumber = 32;

  // One kind of result, for a run of rows. Its width is 0 if it is not wanted.
  struct Part {
    Index width = 0;
    std::vector<double> numbers;

    double* data() { return width > 0 ? numbers.data() : nullptr; }
    [[nodiscard]] std::span<const double> operator[](Index row) const {
      return std::span(numbers).subspan(row * width, width);
    }
  };

  // Writing a number takes several times as long as predicting it, so threads share that too, each
  // with a piece of text that stays in its cache. Returns the number of rows without a prediction.
  Index write_pieces(Index first, Index end, OutputFile& file) {
    const auto count = static_cast<int>(pieces_.size());
    Index empty = 0;
#pragma omp parallel for num_threads(count) reduction(+ : empty)
    for (int at = 0; at < count; ++at) {
      std::string piece = std::move(pieces_[at]);  // off its neighbours' cache line
      piece.clear();
      const Index begin = first + at * piece_rows_;
      for (Index row = begin; row < std::min(end, begin + piece_rows_); ++row)
        empty += append_row(row, piece) ? 0 : 1;
      pieces_[at] = std::move(piece);
    }
    for (const std::string& piece : pieces_) file.write(piece);
    return empty;
  }

  [[nodiscard]] std::size_t longest_row() const {
    std::size_t label = 0;
    for (const std::string& cell : labels_) label = std::max(label, cell.size());
    return header_.size() * kLongestNumber + label * (is_multilabel_ ? outputs_ : 1);
  }

  void add_spread_and_derivatives(const Names& values, int flags) {
    const auto add = [&](Part& part, std::string name) {
      if (++part.width > kMostColumns)
        fail(MLP_ERROR_LIMIT, "the derivatives take more than {} columns: write them to a .h5 file",
             kMostColumns);
      header_.push_back(std::move(name));
    };
    for (Index output = 0; output < outputs_ && mlp_model_members(model_) > 1; ++output)
      add(spread_, "spread_" + values[output]);
    const Names inputs = input_names(model_);
    for (Index output = 0; output < outputs_ && (flags & MLP_FILE_JACOBIAN) != 0; ++output) {
      for (const std::string& input : inputs)
        add(jacobian_, fmt::format("d({})/d({})", values[output], input));
    }
    for (Index output = 0; output < outputs_ && (flags & MLP_FILE_HESSIAN) != 0; ++output) {
      for (const std::string& first : inputs) {
        for (const std::string& second : inputs)
          add(hessian_, fmt::format("d2({})/d({})d({})", values[output], first, second));
      }
    }
  }

  // NaN is an empty cell.
  void append_number(double value, bool as_double, std::string& text) const {
    std::array<char, kLongestNumber> digits;
    char* end = digits.data();
    const auto narrow = static_cast<float>(value);
    if (!as_double && (std::isnormal(narrow) || narrow == value)) {
      end = std::to_chars(digits.begin(), digits.end(), narrow).ptr;
    } else if (!std::isnan(value)) {
      end = std::to_chars(digits.begin(), digits.end(), value).ptr;
    }
    *end = delimiter_;
    text.append(digits.data(), end + 1);
  }

  // Returns whether the row has all of its results.
  bool append_row(Index row, std::string& text) const {
    const std::span<const double> y = values_[row];
    if (std::isnan(y[0])) {
      // Readers pass over a blank line, which would shift all the rows below it.
      text.append(header_.size() - 1, delimiter_).append(header_.size() == 1 ? "\"\"\n" : "\n");
      return false;
    }
    if (is_multilabel_) {
      for (Index output = 0; output < outputs_; ++output)
        (text += labels_[2 * output + (y[output] > threshold_ ? 1 : 0)]) += delimiter_;
    } else if (!labels_.empty()) {
      (text += labels_[classes_[row]]) += delimiter_;
    }
    for (Index output = 0; output < outputs_; ++output)
      append_number(y[output], needs_double_[output], text);
    bool is_whole = true;
    for (const Part* part : {&spread_, &jacobian_, &hessian_}) {
      for (const double value : (*part)[row]) {
        append_number(value, is_float64_, text);
        is_whole = is_whole && !std::isnan(value);
      }
    }
    text.back() = '\n';
    return is_whole;
  }

  const mlp_model* model_;
  char delimiter_;
  Index inputs_;
  Index outputs_;
  bool is_multilabel_;
  bool is_float64_;
  std::vector<bool> needs_double_;
  double threshold_;
  Names header_;
  Names labels_;  // as cells: each class, or off and on for each output
  Part values_, spread_, jacobian_, hessian_;
  std::vector<std::int32_t> classes_;
  std::vector<std::string> pieces_;
  Index piece_rows_ = 0;
};

}  // namespace

std::int64_t write_csv_predictions(const mlp_model* model, const mlp_dataset* dataset,
                                   int derivatives, char delimiter, int threads, OutputFile& file) {
  return CsvWriter(model, derivatives, delimiter).write(dataset, threads, file);
}

}  // namespace mlp::app
