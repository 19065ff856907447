#include "report/report.hpp"

#include <filesystem>

#include "commands.hpp"
#include "console.hpp"
#include "describe.hpp"
#include "input.hpp"
#include "output.hpp"

namespace mlp::app {
namespace {

// A page gets passed around, so it names files without their folders.
std::string base_name(const std::string& argument) {
  const std::string file = table::file_of(argument);
  return std::filesystem::path(file).filename().string() + argument.substr(file.size());
}

table::Names outcomes(const mlp_model* model, const mlp_dataset* data) {
  if (data == nullptr || mlp_model_classes(model) == 0) return output_names(model);
  // Classes without names are matched by position, and so can take the data's.
  table::Names names = table::class_names(mlp_dataset_schema(data));
  const bool lends_names = mlp_schema_classes(mlp_model_schema(model)) == 0 &&
                           std::ssize(names) == mlp_model_classes(model);
  return lends_names ? names : class_labels(model);
}

Exit run(const Arguments& arguments) {
  const std::string path = arguments.text("--output");
  guard_output(path, MLP_KIND_OTHER, file_flags(arguments), input_files(arguments));
  const client::Model model = load_model(arguments);
  table::Data data;
  if (arguments.has("DATA")) data = load_data(model.get(), arguments, table::Purpose::evaluate);
  const std::string data_name = arguments.text("DATA");
  const std::string page =
      report::render({.model = model.get(),
                      .model_name = base_name(arguments.text("MODEL")),
                      .network = describe_network(model.get()),
                      .nodes = describe_nodes(model.get()),
                      .transforms = describe_transforms(model.get()),
                      .run = describe_run(model.get()),
                      .outcomes = outcomes(model.get(), data.dataset.get()),
                      .data = data.dataset.get(),
                      .data_name = data_name == "-" ? "standard input" : base_name(data_name),
                      .threads = threads(arguments)});
  OutputFile file(path, file_flags(arguments));
  file.write(page);
  file.commit();
  note("Wrote {}", path);
  return Exit::success;
}

}  // namespace

Command report_command() {
  return Command{
      "report",
      "Draw a model's training, and its fit to data, on one HTML page",
      {model_argument()},
      {"mlp report iris.h5 -o iris.html", "mlp report iris.h5 data/iris.csv -o iris.html"},
      run}
      .add(data_flags(table::Purpose::evaluate, Flag::optional))
      .add(output_flags("REPORT.html", "the page to write"))
      .add({threads_flag()});
}

}  // namespace mlp::app
