// Names of columns in the comments above the rows.
#include <algorithm>
#include <set>

#include "table/text/header.hpp"

namespace mlp::table {
namespace {

// MATLAB, Fortran and C have marks of their own.
constexpr std::string_view kCommentMarks = "#%!/";

// The names on a line, which need not be separated as the rows are.
Names names_on(std::string line, Index width) {
  line.erase(0, line.find_first_not_of(kCommentMarks));
  std::erase(line, '"');
  Names most;
  for (const std::string_view separators : {",", ";", "|", "\t", " \t"}) {
    const bool blank = separators.back() == '\t';
    Names names = blank ? list_items(line, separators) : split(line, separators);
    while (!names.empty() && names.back().empty()) names.pop_back();
    if (blank && !names.empty() && names[0].ends_with(':')) names.erase(names.begin());
    if (std::ssize(names) == width && width > 1) return names;
    if (names.size() > most.size()) most = names;
  }
  return most;
}

bool look_like_units(const Names& names) {
  static const Names kUnits =
      split("- % m cm mm km nm s ms kg g K Pa bar N J W V Hz eV C deg rad", " ");
  const Index units = std::count_if(names.begin(), names.end(), [](const std::string& name) {
    return std::count(kUnits.begin(), kUnits.end(), name) > 0 || name.find_first_of("[(") == 0 ||
           name.find('/') != std::string::npos;
  });
  return 2 * units > std::ssize(names) ||
         std::set(names.begin(), names.end()).size() < names.size();
}

}  // namespace

bool has_expected_names(const Names& names, const Names& expected) {
  const Positions found = match_names(expected, names);
  const Index absent = std::count(found.begin(), found.end(), -1);
  return 2 * absent < std::ssize(found) && (absent == 0 || !parse_number(expected[0]));
}

bool is_rule(std::string_view text) {
  return text.find_first_not_of("#%!/-=_*+|:,; \t") == std::string_view::npos;
}

Header header_in_comment(const Names& above, Index first_line, Index width, const Names& expected) {
  const auto names_at = [&](Index at) { return names_on(above[at], width); };
  Index last = std::ssize(above) - 1;
  for (Index at = last; at >= 0; --at) {
    if (has_expected_names(names_at(at), expected)) return {names_at(at), first_line + at};
  }

  // numpy.savetxt and many simulations put the names in a comment, some with units below them.
  const auto has_names = [&](Index at) {
    if (at < 0 || above[at].find_first_of(kCommentMarks) != 0) return false;
    const Names names = names_at(at);
    return std::ssize(names) == width && width > 1 &&
           std::none_of(names.begin(), names.end(), [](auto& name) {
             return parse_number(name) || name == "=" || name.ends_with(',');
           });
  };
  while (last >= 0 && is_rule(above[last])) --last;
  if (has_names(last - 1) && look_like_units(names_at(last))) --last;
  return has_names(last) ? Header{names_at(last), first_line + last} : Header();
}

}  // namespace mlp::table
