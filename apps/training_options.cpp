#include "training_options.hpp"

#include <algorithm>

#include "console.hpp"
#include "table/cell.hpp"

namespace mlp::app {
namespace {

std::string flag_of(std::string option) {
  std::replace(option.begin(), option.end(), '_', '-');
  return "--" + option;
}

// The flag's value as the library reads it, or nothing if that leaves the choice open.
std::string chosen(const Arguments& arguments, const std::string& flag) {
  std::string value = table::lowered(table::trimmed(arguments.text(flag)));
  std::replace(value.begin(), value.end(), '-', '_');
  return value == "auto" || value == "none" || value == "0" ? "" : value;
}

}  // namespace

std::vector<Flag> option_flags() {
  std::vector<Flag> flags;
  for (std::int64_t option = 0; option < mlp_option_count(); ++option) {
    const std::string usual = mlp_option_default(option);
    Flag flag{flag_of(mlp_option_name(option)), usual == "false" ? "" : "[" + usual + "]",
              mlp_option_help(option), Flag::optional, mlp_option_group(option)};
    const bool is_validation = flag.names == "--validation";
    if (is_validation) flag.help += "; or DATA to validate on";
    flags.push_back(flag);
    if (is_validation) {
      flags.push_back(
          {"--validation-labels", "DATA", "as --labels, for that", Flag::optional, flag.group});
      flags.push_back({"--validation-derivatives", "DATA", "as --derivatives, for that",
                       Flag::optional, flag.group});
    }
  }
  return flags;
}

std::string validation_data(const Arguments& arguments) {
  const std::string value = arguments.text("--validation");
  return table::parse_number(value) || table::lowered(value) == "auto" ? "" : value;
}

client::Options given_options(const Arguments& arguments) {
  auto options = make<client::Options>(mlp_options_create);
  for (std::int64_t option = 0; option < mlp_option_count(); ++option) {
    const char* const name = mlp_option_name(option);
    const std::string flag = flag_of(name);
    if (!arguments.has(flag) || (flag == "--validation" && !validation_data(arguments).empty()))
      continue;
    check(mlp_options_set(options.get(), name, arguments.text(flag).c_str()));
  }
  return options;
}

void imply_task(const Arguments& arguments, table::Request& request) {
  const std::string loss = chosen(arguments, "--loss");
  request.task = chosen(arguments, "--task");
  // The recipes train classifiers with half_sse, so that alone implies nothing.
  request.prefers_regression = !loss.empty() && loss != "half_sse";
  if (!request.task.empty()) return;
  if (loss.ends_with("cross_entropy")) request.task = "classification";
  for (const char* flag : {"--recipe", "--class-weights", "--label-smoothing"}) {
    if (!chosen(arguments, flag).empty()) request.task = "classification";
  }
}

}  // namespace mlp::app
