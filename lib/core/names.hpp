#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace mlp {

// Without padding, and with ASCII letters in lower case.
std::string folded(std::string_view text);

// The parts of `text` between separators, each folded.
std::vector<std::string> list_items(std::string_view text, char separator = ',');

// Each reads the whole of `text` or throws.
double parse_real(std::string_view text);
std::int64_t parse_integer(std::string_view text);

// An enumeration gets its names from a function names_of(Enum) beside it, in the order of its
// values.
using Names = std::span<const std::string_view>;

std::string joined(Names names);

// Ignores letter case, and takes a dash for an underscore. Throws with the list of `names`.
std::size_t find_name(Names names, std::string_view text);

template <class Enum>
std::string_view name_of(Enum value) {
  return names_of(value)[static_cast<std::size_t>(value)];
}

template <class Enum>
Enum parse_name(std::string_view text) {
  return static_cast<Enum>(find_name(names_of(Enum{}), text));
}

}  // namespace mlp
