#include <mlp/exchange.h>

#include "commands.hpp"
#include "console.hpp"
#include "describe.hpp"
#include "output.hpp"
#include "table/cell.hpp"

namespace mlp::app {
namespace {

void note_model(const mlp_model* model, const std::string& path) {
  const std::string task = task_of(model);
  note("Network:  {}", describe_network(model));
  if (mlp_import_has_guessed_task() != 0) {
    note("Task:     {}, going by the last layer; if that is wrong, add --task {}", task,
         task == "regression" ? "classification" : "regression");
  } else {
    note("Task:     {}", task);
  }
  const table::Names columns = table::column_names(mlp_model_schema(model));
  if (!columns.empty() && !columns.front().empty()) note("Columns:  {}", table::listed(columns));
  if (mlp_model_classes(model) > 0) {
    note("Classes:  {}", table::listed(class_labels(model)));
  } else if (mlp_schema_targets(mlp_model_schema(model)) > 0) {
    note("Outputs:  {}", table::listed(output_names(model)));
  }
  note("Wrote {}", path);
}

client::Schema given_names(const Arguments& arguments) {
  auto schema = make<client::Schema>(mlp_schema_create);
  const auto names = [&](const char* flag) { return table::list_items(arguments.text(flag)); };
  for (const std::string& name : names("--features")) {
    check(mlp_schema_add_column(schema.get(), name.c_str(), nullptr, 0, 0));
  }
  for (const auto& name : names("--target"))
    check(mlp_schema_add_target(schema.get(), name.c_str()));
  for (const auto& name : names("--classes"))
    check(mlp_schema_add_class(schema.get(), name.c_str()));
  return schema;
}

// Adds to `inputs` the other files that it reads.
client::Model read_member(const std::string& path, const Arguments& arguments,
                          table::Names& inputs) {
  mlp_file_kind kind = MLP_KIND_OTHER;
  check(mlp_file_identify(path.c_str(), &kind));
  if (kind == MLP_KIND_MODEL && arguments.texts("FOREIGN").size() > 1) {
    return make<client::Model>(mlp_model_load, path.c_str());
  }
  auto model = make<client::Model>(mlp_import_as, path.c_str(), arguments.text("--task").c_str(),
                                   given_names(arguments).get(),
                                   arguments.has("--probabilities") ? MLP_IMPORT_PROBABILITIES : 0);
  for (std::int64_t index = 0; mlp_import_data_file(index) != nullptr; ++index) {
    inputs.emplace_back(mlp_import_data_file(index));
  }
  return model;
}

Exit run(const Arguments& arguments) {
  const std::string path = arguments.text("--output");
  table::Names inputs = arguments.texts("FOREIGN");
  guard_output(path, MLP_KIND_MODEL, file_flags(arguments), inputs);
  std::vector<client::Model> owners;
  std::vector<const mlp_model*> members;
  for (const std::string& source : arguments.texts("FOREIGN")) {
    members.push_back(owners.emplace_back(read_member(source, arguments, inputs)).get());
  }
  const client::Model model =
      members.size() == 1
          ? std::move(owners.front())
          : make<client::Model>(mlp_model_create_ensemble, members.data(), std::ssize(members));
  guard_output(path, MLP_KIND_MODEL, file_flags(arguments), inputs);
  check(mlp_model_save_ex(model.get(), path.c_str(), file_flags(arguments)));
  note_model(model.get(), path);
  return Exit::success;
}

}  // namespace

Command import_command() {
  constexpr const char* kMeaning = "What the file may not say";
  return Command{
      "import",
      "Turn a network from ONNX or Keras into a model, or several into an ensemble",
      {{"FOREIGN", "", "an .onnx, .keras or Keras .h5 file; or several, which may be models too",
        Flag::required, "Options", true},
       {"--task", "NAME", "regression, classification or multilabel", Flag::optional, kMeaning},
       {"--probabilities", "", "give probabilities where the source gives logits or their logs",
        Flag::optional, kMeaning},
       {"--classes", "NAME,..", "the classes, in the order of the outputs", Flag::list, kMeaning},
       {"--features", "NAME,..", "the input columns, so that tables are matched by name",
        Flag::list, kMeaning},
       {"--target", "NAME,..", "the columns that the model predicts", Flag::list, kMeaning}},
      {"mlp import closure.onnx -o closure.h5",
       "mlp import iris.keras --classes setosa,versicolor,virginica -o iris.h5",
       "mlp import logits.onnx --probabilities -o digits.h5",
       "mlp import first.onnx second.onnx third.h5 -o ensemble.h5"},
      run}
      .add(output_flags("MODEL.h5", "the model to write"));
}

}  // namespace mlp::app
