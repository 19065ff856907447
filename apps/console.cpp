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

void say_grid(const Grid& grid, Align align) {
  // fmt knows how wide each character is; padding to a known width reveals that.
  const auto width_of = [](const std::string& cell) {
    return 3 * cell.size() - fmt::format("{:{}}", cell, 2 * cell.size()).size();
  };
  std::vector<std::size_t> widths;
  for (const std::vector<std::string>& row : grid) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t at = 0; at < row.size(); ++at)
      widths[at] = std::max(widths[at], width_of(row[at]));
  }
  for (const std::vector<std::string>& row : grid) {
    std::string line;
    for (std::size_t at = 0; at < row.size(); ++at) {
      const std::string padding(widths[at] - width_of(row[at]), ' ');
      line += (at == 0 || align == Align::left ? row[at] + padding : padding + row[at]) + "  ";
    }
    say("{}", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

void write_note(std::string_view line) {
  if (!silent) std::fputs((printable(line) + "\n").c_str(), stderr);
}

void silence_notes() { silent = true; }

bool notes_are_silent() { return silent; }

}  // namespace mlp::app
