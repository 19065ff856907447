#include "output.hpp"

#include <filesystem>

#include "console.hpp"
#include "table/load.hpp"

namespace mlp::app {

std::vector<Flag> output_flags(const std::string& value, const std::string& help,
                               Flag::Count count) {
  return {{"-o,--output", value, help, count}, {"--force", "", "replace a file of another kind"}};
}

int file_flags(const Arguments& arguments) { return arguments.has("--force") ? MLP_FILE_FORCE : 0; }

bool same_file(const std::string& one, const std::string& other) {
  std::error_code absent;
  return std::filesystem::equivalent(one, other, absent);
}

void guard_output(const std::string& path, mlp_file_kind kind, int flags,
                  const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    if (same_file(path, table::file_of(input))) {
      fail(MLP_ERROR_ARGUMENT, "the output {} would replace the input {}", path, input);
    }
  }
  if (mlp_file_check_output(path.c_str(), kind, flags) != MLP_OK) {
    fail(MLP_ERROR_ARGUMENT, "{}", mlp_last_error());
  }
}

OutputFile::OutputFile(const std::string& path, int flags) {
  if (!path.empty()) file_ = make<client::Output>(mlp_output_open, path.c_str(), flags);
}

void OutputFile::write(std::string_view bytes) {
  if (file_) {
    check(mlp_output_write(file_.get(), bytes.data(), bytes.size()));
  } else {
    write_stdout(bytes);
  }
}

void OutputFile::commit() {
  if (file_) check(mlp_output_commit(file_.get()));
}

}  // namespace mlp::app
