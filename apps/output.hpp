// Output files: refused before the work starts, and replaced atomically after it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/client.hpp"
#include "command.hpp"

namespace mlp::app {

// -o,--output and --force.
std::vector<Flag> output_flags(const std::string& value, const std::string& help,
                               Flag::Count count = Flag::required);
// MLP_FILE_FORCE if --force was given.
int file_flags(const Arguments& arguments);

// Whether both paths lead to one existing file.
bool same_file(const std::string& one, const std::string& other);

// Throws unless a file of `kind` may be written to `path`, and it is none of `inputs`. Those are
// paths or DATA arguments; empty ones are passed over.
void guard_output(const std::string& path, mlp_file_kind kind, int flags,
                  const std::vector<std::string>& inputs);

// Bytes for the file at `path`, which changes only at commit(); for stdout if `path` is empty. The
// first write throws if they would replace a file of another kind without MLP_FILE_FORCE.
class OutputFile {
 public:
  OutputFile(const std::string& path, int flags);
  void write(std::string_view bytes);
  void commit();

 private:
  std::string path_;
  std::string replaced_;  // the start of the old file, until the first write
  client::Output file_;
};

}  // namespace mlp::app
