// Results go to stdout; everything else goes to stderr.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/fail.hpp"

namespace mlp::app {

using client::check;
using client::fail;
using client::make;

// `text` with control characters as question marks, so that a file cannot steer the terminal.
std::string printable(std::string_view text);

// Writes to stdout as is, and throws if that fails.
void write_stdout(std::string_view bytes);
void write_note(std::string_view line);
// Drops all further notes, for the processes of a group that are not its voice.
void silence_notes();
bool notes_are_silent();

// A line of the result, on stdout.
template <class... Values>
void say(fmt::format_string<Values...> format, Values&&... values) {
  write_stdout(printable(fmt::format(format, std::forward<Values>(values)...)) + "\n");
}

// Rows of cells on stdout, in columns. The first column is always aligned left.
using Grid = std::vector<std::vector<std::string>>;
enum class Align { left, right };
void say_grid(const Grid& grid, Align align);

// A line on stderr.
template <class... Values>
void note(fmt::format_string<Values...> format, Values&&... values) {
  write_note(fmt::format(format, std::forward<Values>(values)...));
}

}  // namespace mlp::app
