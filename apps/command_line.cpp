// The only file that includes CLI11, which is slow to compile.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "command.hpp"
#include "console.hpp"

namespace mlp::app {
namespace {

constexpr const char* kFooter = R"(Examples:
  mlp train data/iris.csv -o iris.h5
  mlp eval iris.h5 data/iris.csv
  mlp predict iris.h5 data/iris.csv -o predictions.csv
  mlp train --help

Exit codes: 0 success, 2 bad usage, 3 bad data, 4 failed training, 1 anything else,
128 + N after signal N stopped the training.)";

std::string last_name(const Flag& flag) { return flag.names.substr(flag.names.rfind(',') + 1); }

void declare(const Flag& flag, CLI::App& parser) {
  const bool positional = !flag.names.starts_with('-');
  CLI::Option* option = nullptr;
  if (flag.value.empty() && !positional) {
    option = parser.add_flag(flag.names, flag.help)->disable_flag_override();
  } else {
    option = parser.add_option(flag.names)->description(flag.help)->type_name(flag.value);
    if (flag.many) {
      option->take_all();
      if (positional) option->expected(1, -1)->allow_extra_args();
    } else if (flag.count == Flag::list) {
      option->join(',');
    } else if (!positional) {
      option->take_last();
    }
  }
  option->required(flag.count == Flag::required)->group(flag.group);
}

void declare(const Command& command, CLI::App& parser) {
  for (const Flag& flag : command.flags) declare(flag, parser);
  std::string footer = "Examples:";
  for (const std::string& example : command.examples) footer += "\n  " + example;
  parser.footer(footer);
}

Arguments given(const Command& command, const CLI::App& parser) {
  Arguments arguments;
  for (const Flag& flag : command.flags) {
    const CLI::Option& option = *parser.get_option(last_name(flag));
    if (option.empty()) continue;
    std::string values;
    for (const std::string& value : option.reduced_results()) {
      if (value.empty()) fail(MLP_ERROR_ARGUMENT, "{} is empty", last_name(flag));
      (values += values.empty() ? std::string() : std::string(1, '\0')) += value;
    }
    arguments.set(last_name(flag), values);
  }
  return arguments;
}

}  // namespace

Exit run_command_line(std::span<const Command> commands, int argc, const char* const* argv) {
  CLI::App tool("Trains and runs multilayer perceptrons.", "mlp");
  tool.set_version_flag("--version", std::string("mlp ") + mlp_version());
  tool.require_subcommand(0, 1)->footer(kFooter);
  tool.get_formatter()->label("SUBCOMMAND", "COMMAND");
  // Declaring the flags of every command would take a tenth of the start-up time.
  for (const Command& command : commands) {
    CLI::App& parser = *tool.add_subcommand(command.name, command.summary)->group("Commands");
    if (std::find(argv, argv + argc, command.name) != argv + argc) declare(command, parser);
  }
  try {
    tool.parse(argc, argv);
  } catch (const CLI::Success& request) {
    tool.exit(request);
    return Exit::success;
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = tool.get_subcommands();
    fail(MLP_ERROR_ARGUMENT, "{} (see mlp {}--help)", error.what(),
         chosen.empty() ? "" : chosen.front()->get_name() + " ");
  }
  for (const Command& command : commands) {
    const CLI::App& parser = *tool.get_subcommand(command.name);
    if (parser.parsed()) return command.run(given(command, parser));
  }
  std::fputs(tool.help().c_str(), stderr);
  return Exit::usage;
}

}  // namespace mlp::app
