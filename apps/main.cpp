#include <cstdio>

#include "commands.hpp"
#include "console.hpp"

namespace mlp::app {
namespace {

std::vector<Command> commands() {
  return {
      train_command(),  eval_command(),   predict_command(), convert_command(), import_command(),
      export_command(), report_command(), info_command(),    bench_command(),
  };
}

Exit exit_for(mlp_status status) {
  switch (status) {
    case MLP_ERROR_ARGUMENT: return Exit::usage;
    case MLP_ERROR_DATA:
    case MLP_ERROR_FILE:
    case MLP_ERROR_FORMAT:
    case MLP_ERROR_LIMIT: return Exit::data;
    case MLP_ERROR_DIVERGED:
    case MLP_ERROR_GROUP:
    case MLP_NOT_CONVERGED: return Exit::training;
    default: return Exit::failure;
  }
}

// The library knows what it refused, but not the flag that allows it.
std::string with_flag(const std::string& message) {
  const auto has = [&](const char* words) { return message.find(words) != std::string::npos; };
  if (has("unless forced")) return message + " (--force)";
  if (has("external files was not allowed")) return message + " (--allow-external)";
  return message;
}

Exit report(const std::string& message, Exit code) {
  if (!notes_are_silent()) std::fprintf(stderr, "mlp: error: %s\n", printable(message).c_str());
  return code;
}

Exit run(int argc, const char* const* argv) {
  try {
    return run_command_line(commands(), argc, argv);
  } catch (const client::Error& error) {
    return report(with_flag(error.what()), exit_for(error.status()));
  } catch (const std::bad_alloc&) {
    return report("out of memory", Exit::failure);
  } catch (const std::exception& error) {
    return report(error.what(), Exit::failure);
  }
}

}  // namespace
}  // namespace mlp::app

int main(int argc, char** argv) { return static_cast<int>(mlp::app::run(argc, argv)); }
