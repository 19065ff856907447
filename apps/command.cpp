#include "command.hpp"

#include <charconv>
#include <sstream>

#include "console.hpp"

namespace mlp::app {

std::string Arguments::text(const std::string& name) const {
  return has(name) ? texts(name).front() : "";
}

std::vector<std::string> Arguments::texts(const std::string& name) const {
  std::vector<std::string> values;
  std::istringstream all(has(name) ? values_.at(name) + '\0' : "");
  for (std::string value; std::getline(all, value, '\0');) values.push_back(value);
  return values;
}

std::optional<int> Arguments::count(const std::string& name, int highest) const {
  if (!has(name)) return std::nullopt;
  const std::string& given = values_.at(name);
  const char* const end = given.data() + given.size();
  int value = 0;
  const auto [stop, error] = std::from_chars(given.data(), end, value);
  if (error != std::errc() || stop != end || value < 0 || value > highest) {
    fail(MLP_ERROR_ARGUMENT, "{} takes a whole number from 0 to {}, not '{}'", name, highest,
         given);
  }
  return value;
}

Flag json_flag() { return {"--json", "", "print the result as one JSON object"}; }

Flag threads_flag() { return {"--threads", "N", "most threads to use; 0 leaves it to OpenMP"}; }

int threads(const Arguments& arguments) {
  return arguments.count("--threads", MLP_MAX_THREADS).value_or(0);
}

}  // namespace mlp::app
