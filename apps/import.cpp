#include "exchange/import.hpp"

#include "commands.hpp"
#include "console.hpp"
#include "describe.hpp"
#include "output.hpp"
#include "table/cell.hpp"

namespace mlp::app {
namespace {

void note_model(const exchange::Imported& imported, const std::string& path) {
  const mlp_model* model = imported.model.get();
  const std::string task = task_of(model);
  note("Network:  {}", describe_network(model));
  if (imported.task_is_guessed) {
    note("Task:     {}, going by the last layer; if that is wrong, add --task {}", task,
         task == "regression" ? "classification" : "regression");
  } else {
    note("Task:     {}", task);
  }
  const table::Names columns = table::column_names(mlp_model_schema(model));
  if (!columns.empty() && !columns.front().empty()) note("Columns:  {}", table::listed(columns));
  if (mlp_model_classes(model) > 0) note("Classes:  {}", table::listed(class_labels(model)));
  note("Wrote {}", path);
}

Exit run(const Arguments& arguments) {
  const std::string source = arguments.text("FOREIGN");
  const std::string path = arguments.text("--output");
  guard_output(path, MLP_KIND_MODEL, file_flags(arguments), {source});
  const auto names = [&](const char* flag) { return table::list_items(arguments.text(flag)); };
  const exchange::Imported imported =
      exchange::import_model(source, {.task = arguments.text("--task"),
                                      .probabilities = arguments.has("--probabilities"),
                                      .features = names("--features"),
                                      .targets = names("--target"),
                                      .classes = names("--classes")});
  guard_output(path, MLP_KIND_MODEL, file_flags(arguments), imported.data_files);
  check(mlp_model_save_ex(imported.model.get(), path.c_str(), file_flags(arguments)));
  note_model(imported, path);
  return Exit::success;
}

}  // namespace

Command import_command() {
  constexpr const char* kMeaning = "What the file may not say";
  return Command{
      "import",
      "Turn a dense network from ONNX or Keras into a model",
      {{"FOREIGN", "", "an .onnx, .keras or Keras .h5 file", Flag::required},
       {"--task", "NAME", "regression, classification or multilabel", Flag::optional, kMeaning},
       {"--probabilities", "", "give probabilities where the source gives logits or their logs",
        Flag::optional, kMeaning},
       {"--classes", "NAME,..", "the classes, in the order of the outputs", Flag::list, kMeaning},
       {"--features", "NAME,..", "the input columns, so that tables are matched by name",
        Flag::list, kMeaning},
       {"--target", "NAME,..", "the columns that the model predicts", Flag::list, kMeaning}},
      {"mlp import closure.onnx -o closure.h5",
       "mlp import iris.keras --classes setosa,versicolor,virginica -o iris.h5",
       "mlp import logits.onnx --probabilities -o digits.h5"},
      run}
      .add(output_flags("MODEL.h5", "the model to write"));
}

}  // namespace mlp::app
