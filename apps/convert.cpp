#include <unistd.h>

#include <filesystem>

#include "commands.hpp"
#include "console.hpp"
#include "input.hpp"
#include "output.hpp"

namespace mlp::app {
namespace {

// Beside the output there must be room for the rows anyway, whereas /tmp may be memory.
std::string spool_folder(const std::string& output) {
  const std::filesystem::path folder = std::filesystem::absolute(output).parent_path();
  const bool is_usable = folder != "/dev" && folder != "/dev/fd" &&
                         !folder.string().starts_with("/proc/") &&
                         access(folder.c_str(), W_OK) == 0;
  return is_usable ? folder : std::filesystem::temp_directory_path();
}

Exit convert(const Arguments& arguments) {
  table::Request request = data_request(arguments);
  const std::string output = arguments.text("--output");
  guard_output(output, MLP_KIND_DATASET, file_flags(arguments), input_files(arguments));
  request.spool_folder = spool_folder(output);
  if (!request.task.empty()) {
    check(mlp_options_set(make<client::Options>(mlp_options_create).get(), "task",
                          request.task.c_str()));
  }
  const table::Data data = table::load(request);
  note_summary(data);
  check(mlp_dataset_save(data.dataset.get(), output.c_str(), file_flags(arguments)));
  note("Wrote {} rows to {}", mlp_dataset_rows(data.dataset.get()), output);
  return Exit::success;
}

}  // namespace

Command convert_command() {
  return Command{
      "convert",
      "Turn a table, an array or a simulation's variables into a dataset file",
      output_flags("DATASET.h5", "where to write the dataset"),
      {"mlp convert data/digits.csv -o digits.h5",
       "mlp convert train-images-idx3-ubyte.gz --labels train-labels-idx1-ubyte.gz -o mnist.h5",
       "mlp convert unlabelled.csv --target none -o rows.h5"},
      convert}
      .add({{"--task", "TASK",
             "classification, regression or multilabel; by default the target decides"},
            {"--precision", "float64", "keep every digit of a table's decimals"}})
      .add(data_flags(table::Purpose::train))
      .add(column_flags());
}

}  // namespace mlp::app
