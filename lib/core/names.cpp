#include "core/names.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace mlp {

std::string folded(std::string_view text) {
  constexpr std::string_view kPadding = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kPadding);
  if (first == std::string_view::npos) return {};
  std::string result(text.substr(first, text.find_last_not_of(kPadding) + 1 - first));
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::vector<std::string> list_items(std::string_view text, char separator) {
  std::vector<std::string> items;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(separator, begin), text.size());
    items.push_back(folded(text.substr(begin, end - begin)));
    begin = end + 1;
  }
  return items;
}

namespace {

template <class Number>
Number parse(std::string_view text, const char* expected) {
  const std::string trimmed = folded(text);
  const char* const end = trimmed.data() + trimmed.size();
  Number value{};
  const auto result = std::from_chars(trimmed.data() + trimmed.starts_with('+'), end, value);
  if (result.ec != std::errc{} || result.ptr != end || !std::isfinite(static_cast<double>(value))) {
    fail(MLP_ERROR_ARGUMENT, "'", text, "' is not ", expected);
  }
  return value;
}

}  // namespace

double parse_real(std::string_view text) { return parse<double>(text, "a finite number"); }

std::int64_t parse_integer(std::string_view text) {
  return parse<std::int64_t>(text, "a whole number");
}

std::string joined(Names names) {
  std::string text;
  for (const std::string_view name : names) text += concat(text.empty() ? "" : ", ", name);
  return text;
}

std::size_t find_name(Names names, std::string_view text) {
  std::string wanted = folded(text);
  std::replace(wanted.begin(), wanted.end(), '-', '_');
  const auto found = std::find(names.begin(), names.end(), wanted);
  if (found == names.end()) fail(MLP_ERROR_ARGUMENT, "'", text, "' is not one of ", joined(names));
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace mlp
