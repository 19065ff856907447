#include "output.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

#include "console.hpp"
#include "table/load.hpp"

namespace mlp::app {
namespace {

constexpr std::size_t kTellingBytes = 1 << 16;

// The start of the file that writing to `path` would replace. Empty if there is none: a stream such
// as /dev/stdout is written to, even if it leads to a file.
std::string start_of_replaced(const std::string& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return "";
  for (const char* stream : {"/dev/std", "/dev/fd/", "/proc/self/fd/"}) {
    if (path.starts_with(stream)) return "";
  }
  std::string start(kTellingBytes, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(start.data(), std::ssize(start));
  start.resize(file.gcount());
  return start;
}

// It begins with the field ir_version, and then the producer's name or the graph.
bool is_onnx(std::string_view start) {
  return start.size() > 2 && start[0] == '\x08' && (start[2] == '\x12' || start[2] == '\x3a');
}

bool is_report(std::string_view start) {
  return start.starts_with("<!DOCTYPE html>") &&
         start.find(R"(<meta name="generator" content="libmlp)") != std::string_view::npos;
}

std::string first_line(std::string_view text) {
  return std::string(text.substr(0, text.find('\n')));
}

// A classifier's predictions have a column for the probability of the first row's label.
bool has_class_probabilities(std::string_view start) {
  std::string header = first_line(start) + ',';
  const std::string_view rows = start.substr(std::min(header.size(), start.size()));
  std::ranges::replace(header, '\t', ',');
  return header.find(fmt::format(",p_{},", rows.substr(0, rows.find_first_of(",\t")))) !=
         std::string::npos;
}

// Judged by the first bytes of both files. Nothing tells a regression's predictions from a user's
// own table, so those are of the same kind only under the same header.
bool is_same_kind(std::string_view old, std::string_view fresh) {
  if (is_onnx(fresh)) return is_onnx(old);
  if (is_report(fresh)) return is_report(old);
  return first_line(old) == first_line(fresh) || has_class_probabilities(old);
}

[[noreturn]] void refuse_other_kind(const std::string& path) {
  fail(MLP_ERROR_ARGUMENT, "{}: will not replace a file of another kind unless forced", path);
}

}  // namespace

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
  // libmlp takes any file that is named .h5 for a damaged one of its own.
  if (kind == MLP_KIND_OTHER || (flags & MLP_FILE_FORCE) != 0 || start_of_replaced(path).empty())
    return;
  mlp_file_kind present{};
  check(mlp_file_identify(path.c_str(), &present));
  if (present != kind) refuse_other_kind(path);
}

OutputFile::OutputFile(const std::string& path, int flags) : path_(path) {
  if (!path.empty()) file_ = make<client::Output>(mlp_output_open, path.c_str(), flags);
  if ((flags & MLP_FILE_FORCE) == 0) replaced_ = start_of_replaced(path);
}

void OutputFile::write(std::string_view bytes) {
  if (const std::string old = std::exchange(replaced_, ""); !old.empty()) {
    if (!is_same_kind(old, bytes.substr(0, kTellingBytes))) refuse_other_kind(path_);
  }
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
