// Runs the built tool. A test program that includes this calls mlp_use_tool() in CMake.
#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdlib>
#include <string>

#include "support/scratch.hpp"

namespace support {

struct Outcome {
  int code = 0;
  std::string out;
  std::string err;

  // The first number under `key` in the JSON on stdout.
  [[nodiscard]] double number(const std::string& key) const {
    const std::size_t at = out.find('"' + key + "\":");
    if (at == std::string::npos) throw std::runtime_error("no " + key + " in: " + out + err);
    return std::stod(out.substr(at + key.size() + 3));
  }
};

// A scratch folder to run commands in, where `mlp` is the built tool and data/ is the project's.
class Tool : public testing::Test, protected Scratch {
 protected:
  Tool() { std::filesystem::create_directory_symlink(source_path("data"), path("data")); }

  // Runs a line of sh.
  [[nodiscard]] Outcome shell(const std::string& line) const {
    const std::string script = "cd '" + path("") + "' && PATH='" MLP_TOOL_DIR "':$PATH && { " +
                               line + "\n} </dev/null >.out 2>.err";
    const int status = std::system(script.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".out"), read(".err")};
  }
  // The same, and fails the test unless the line succeeds.
  Outcome run(const std::string& line) const {
    Outcome outcome = shell(line);
    if (outcome.code != 0) throw std::runtime_error(line + " failed: " + outcome.err);
    return outcome;
  }
  // For EXPECT_TRUE: the line exits with `code`, and with `words` on stderr.
  [[nodiscard]] testing::AssertionResult fails(const std::string& line, int code,
                                               const std::string& words) const {
    const Outcome outcome = shell(line);
    if (outcome.code == code && outcome.err.find(words) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "exit code " << outcome.code << ": " << outcome.err;
  }
  [[nodiscard]] std::string read(const std::string& name) const { return read_file(path(name)); }
  [[nodiscard]] bool exists(const std::string& name) const {
    return std::filesystem::exists(path(name));
  }
};

}  // namespace support
