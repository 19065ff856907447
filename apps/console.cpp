#include "console.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

namespace mlp::app {
namespace {

bool silent = false;

}  // namespace

std::string printable(std::string_view text) {
  std::string shown(text);
  std::replace_if(
      shown.begin(), shown.end(),
      [](unsigned char byte) { return (byte < ' ' && byte != '\n') || byte == 0x7f; }, '?');
  return shown;
}

void write_stdout(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() ||
      std::fflush(stdout) != 0) {
    fail(MLP_ERROR_FILE, "cannot write to standard output: {}", std::strerror(errno));
  }
}

void write_note(std::string_view line) {
  if (!silent) std::fputs((printable(line) + "\n").c_str(), stderr);
}

void silence_notes() { silent = true; }

bool notes_are_silent() { return silent; }

}  // namespace mlp::app
