// The table of options, which the C API, the command line and checkpoints all go through.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <variant>

#include "model/settings.hpp"

namespace mlp {

using OptionValue = std::variant<std::int64_t, double, std::string>;
std::string option_text(const OptionValue& value);

struct Option {
  const char* group;
  const char* name;
  const char* default_text;
  std::string help;
  std::function<void(Settings&, std::string_view)> parse;
  std::function<OptionValue(const Settings&)> get;

  // Throws a message that names the option.
  void set(Settings& settings, std::string_view text) const;
};

std::span<const Option> option_table();
const Option& find_option(std::string_view name);
const Settings& default_settings();

// The options that a user gave.
class Options {
 public:
  // Throws for an unknown name or a bad value.
  void set(std::string_view name, std::string_view text);
  [[nodiscard]] bool has(const std::string& name) const { return given_.contains(name); }
  // `base`, then the settings of the recipe if one was given, then the other given options.
  [[nodiscard]] Settings over(Settings base) const;

 private:
  std::map<std::string, std::string> given_;
};

}  // namespace mlp
