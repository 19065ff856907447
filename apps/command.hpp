// What a command is made of. To add one, write a function that returns its Command, and name that
// function in commands.hpp and main.cpp.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace mlp::app {

enum class Exit {
  success = 0,
  failure = 1,  // none of those below: memory ran out, or a fault in the program
  usage = 2,
  data = 3,
  training = 4,
  signal = 128  // plus the number of the signal that stopped the training
};

struct Flag {
  enum Count { optional, required, list };  // a list may be repeated, and is joined with commas

  std::string names;  // "-o,--output", or "DATA" for a positional argument
  std::string value;  // what the help calls a flag's value, such as "N"; empty for a switch
  std::string help;
  Count count = optional;
  std::string group = "Options";
  bool many = false;  // takes several values, which stay apart: see Arguments::texts
};

// What the user gave, under each flag's last name: "--output", "DATA".
class Arguments {
 public:
  void set(const std::string& name, const std::string& value) { values_[name] = value; }
  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  // Empty if the flag was not given.
  [[nodiscard]] std::string text(const std::string& name) const;
  // Each value of a flag that takes many. text() gives the first.
  [[nodiscard]] std::vector<std::string> texts(const std::string& name) const;
  // A whole number from 0 to `highest`, if the flag was given.
  [[nodiscard]] std::optional<int> count(const std::string& name, int highest = INT32_MAX) const;
  [[nodiscard]] const std::map<std::string, std::string>& all() const { return values_; }

 private:
  std::map<std::string, std::string> values_;  // with a NUL between the values of one flag
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Flag> flags;
  std::vector<std::string> examples;
  Exit (*run)(const Arguments&) = nullptr;  // reports a failure by throwing client::Error

  Command& add(const std::vector<Flag>& more) {
    flags.insert(flags.end(), more.begin(), more.end());
    return *this;
  }
};

// Runs the command that `argv` names, or prints the help.
Exit run_command_line(std::span<const Command> commands, int argc, const char* const* argv);

// Flags that several commands share.
Flag json_flag();
Flag threads_flag();
int threads(const Arguments& arguments);

}  // namespace mlp::app
