#include "input.hpp"

#include "console.hpp"
#include "table/cell.hpp"

namespace mlp::app {
namespace {

constexpr const char* kColumns = "Columns (COL is a name, a number from 1, or a range such as 2-5)";
constexpr const char* kFormat = "Reading (worked out from the file unless given)";

template <class Value>
using Choices = std::initializer_list<std::pair<std::string_view, Value>>;

template <class Value>
std::optional<Value> choice(const Arguments& arguments, const std::string& flag,
                            Choices<Value> choices) {
  if (!arguments.has(flag)) return std::nullopt;
  std::string names;
  for (const auto& [name, value] : choices) {
    if (name == arguments.text(flag)) return value;
    if (std::isalpha(name.front()) != 0) names += (names.empty() ? "" : ", ") + std::string(name);
  }
  fail(MLP_ERROR_ARGUMENT, "{} takes one of {}, not '{}'", flag, names, arguments.text(flag));
}

table::TextFormat text_format(const Arguments& arguments) {
  const Choices<char> delimiters{{"comma", ','}, {",", ','},     {"semicolon", ';'}, {";", ';'},
                                 {"tab", '\t'},  {"\t", '\t'},   {"\\t", '\t'},      {"bar", '|'},
                                 {"|", '|'},     {"space", ' '}, {" ", ' '}};
  const Choices<char> marks{{"point", '.'}, {".", '.'}, {"comma", ','}, {",", ','}};
  const Choices<bool> answers{{"yes", true}, {"no", false}};
  return {arguments.text("--encoding"),
          choice(arguments, "--delimiter", delimiters),
          choice(arguments, "--decimal", marks),
          choice(arguments, "--header", answers),
          arguments.count("--skip").value_or(0),
          arguments.count("--skip-footer").value_or(0),
          choice(arguments, "--comments", answers)};
}

}  // namespace

Flag model_argument() { return {"MODEL", "", "a model file", Flag::required}; }

Flag precision_flag() {
  return {"--precision", "NAME", "compute in float32 or float64; by default as the model does"};
}

client::Model load_model(const Arguments& arguments) {
  client::Model model;
  try {
    model = make<client::Model>(mlp_model_load, arguments.text("MODEL").c_str());
  } catch (const client::Error& error) {
    if (error.status() == MLP_ERROR_FORMAT) table::refuse_foreign_model(arguments.text("MODEL"));
    throw;
  }
  if (arguments.has("--precision"))
    check(mlp_model_set_precision(model.get(), arguments.text("--precision").c_str()));
  return model;
}

std::vector<Flag> data_flags(table::Purpose purpose, Flag::Count count) {
  std::vector<Flag> flags{
      {"DATA", "",
       "a table, IDX or .npy file (- is standard input), a dataset, file.h5:/array, "
       "file.npz:array, or NetCDF or HDF5 files of variables",
       count, "Options", true},
      {"--features", "COL,..", "use only these columns as features", Flag::list, kColumns},
      {"--ignore", "COL,..", "leave these columns out", Flag::list, kColumns},
      {"--keep-dims", "DIM,..", "make columns, not rows, along these dimensions of variables",
       Flag::list, kColumns},
      {"--missing", "VALUE,..", "what marks a gap, besides an empty cell, NA, NaN and ?",
       Flag::list, kFormat},
      {"--not-missing", "WORD,..", "words such as NA that are a label or category, and no gap",
       Flag::list, kFormat},
      {"--header", "yes|no", "whether the first row names the columns", Flag::optional, kFormat},
      {"--delimiter", "NAME", "comma, semicolon, tab, bar or space", Flag::optional, kFormat},
      {"--decimal", "NAME", "point or comma", Flag::optional, kFormat},
      {"--skip", "N", "pass over the first N lines", Flag::optional, kFormat},
      {"--skip-footer", "N", "pass over the last N lines", Flag::optional, kFormat},
      {"--comments", "yes|no", "whether a line such as #7,0.5 is a comment", Flag::optional,
       kFormat},
      {"--encoding", "NAME", "such as UTF-16 or CP1252; otherwise text is UTF-8", Flag::optional,
       kFormat},
      {"--allow-external", "", "let an HDF5 file refer to other files", Flag::optional, kFormat},
      {"--memory", "MB", "stream a dataset file that is larger than this; by default half of RAM",
       Flag::optional, kFormat}};
  if (purpose == table::Purpose::predict) {
    flags.insert(flags.begin() + 1, {"--target", "COL,..", "pass over these, as the known targets",
                                     Flag::list, kColumns});
  } else {
    flags.insert(flags.begin() + 1,
                 {{"--target", "COL,..", "the columns to predict", Flag::list, kColumns},
                  {"--labels", "DATA", "the targets, in a file or array of their own",
                   Flag::optional, kColumns},
                  {"--derivatives", "DATA",
                   "d output / d input, as an array of (rows, outputs, inputs); NaN is unknown",
                   Flag::optional, kColumns},
                  {"--derivative", "COL=OUTPUT/INPUT",
                   "a column that holds d OUTPUT / d INPUT; may be repeated", Flag::optional,
                   kColumns, true}});
  }
  return flags;
}

std::vector<Flag> column_flags() {
  return {
      {"--categorical", "COL,..", "one-hot encode these, whatever they hold", Flag::list, kColumns},
      {"--numeric", "COL,..", "these hold numbers, though they look like codes or ids", Flag::list,
       kColumns},
      {"--weight", "COL", "how much each row counts in the loss", Flag::optional, kColumns}};
}

table::Request data_request(const Arguments& arguments) {
  std::vector<std::string> more_data = arguments.texts("DATA");
  if (!more_data.empty()) more_data.erase(more_data.begin());
  return {.data = arguments.text("DATA"),
          .more_data = more_data,
          .labels = arguments.text("--labels"),
          .derivatives = arguments.text("--derivatives"),
          .format = text_format(arguments),
          .missing = arguments.text("--missing"),
          .not_missing = arguments.text("--not-missing"),
          .target = arguments.text("--target"),
          .features = arguments.text("--features"),
          .ignore = arguments.text("--ignore"),
          .categorical = arguments.text("--categorical"),
          .numeric = arguments.text("--numeric"),
          .weight = arguments.text("--weight"),
          .derivative_columns = arguments.texts("--derivative"),
          .kept_dimensions = arguments.text("--keep-dims"),
          .task = arguments.text("--task") == "auto" ? "" : arguments.text("--task"),
          .is_exact = table::lowered(arguments.text("--precision")) == "float64",
          .allow_external = arguments.has("--allow-external"),
          .spool_folder = "",
          .memory_budget = std::int64_t{arguments.count("--memory").value_or(0)} * 1'000'000};
}

std::vector<std::string> input_files(const Arguments& arguments) {
  std::vector<std::string> files = arguments.texts("DATA");
  for (const char* flag : {"MODEL", "--labels", "--derivatives", "--validation",
                           "--validation-labels", "--validation-derivatives", "--from"}) {
    files.push_back(arguments.text(flag));
  }
  return files;
}

table::Data load_data(const mlp_model* model, const Arguments& arguments, table::Purpose purpose) {
  table::Data data = table::load_for(model, data_request(arguments), purpose);
  note_summary(data);
  return data;
}

void note_summary(const table::Data& data) {
  for (const std::string& line : data.summary) write_note(line);
}

}  // namespace mlp::app
