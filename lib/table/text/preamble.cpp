#include "table/text/preamble.hpp"

#include <algorithm>
#include <set>

#include "table/cell.hpp"

namespace mlp::table {
namespace {

// MATLAB, Fortran and C have marks of their own.
constexpr std::string_view kCommentMarks = "#%!/";

// What lies between the quotes, if there are any, and otherwise between the `separators`.
Names items_of(const std::string& text, char quote, std::string_view separators) {
  const Names parts = split(text, {&quote, 1});
  Names quoted;
  for (std::size_t at = 1; at < parts.size(); at += 2) quoted.push_back(parts[at]);
  return quoted.empty() ? list_items(text, separators) : quoted;
}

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

Excerpt::Excerpt(Lines& text, Index first, Index last) : path(text.path()), first_line(first) {
  text.rewind(first - 1);
  std::optional<std::string_view> line;
  for (Index bytes = 0; bytes < (1 << 22) && text.number() < last && (line = text.next());) {
    bytes += std::ssize(lines.emplace_back(trimmed(*line)));
  }
}

std::optional<Header> declared_header(const Excerpt& top) {
  Header header;
  bool lists_variables = false;
  for (Index at = 0; at < std::ssize(top.lines); ++at) {
    const std::string& line = top.lines[at];
    const std::string key = lowered(line.substr(0, line.find_first_of(" \t=")));
    const std::string rest(trimmed(std::string_view(line).substr(key.size())));
    Names names;
    if (key == "#!" && rest.starts_with("FIELDS ")) {
      names = list_items(rest.substr(7), " \t");
    } else if (key == "@attribute" && !rest.empty()) {
      names = items_of(rest, rest[0] == '"' || rest[0] == '\'' ? rest[0] : '\n', " \t");
      names.resize(1);
      header.comment_mark = '%';
    } else if (key == "variables" && rest.starts_with('=')) {
      names = items_of(rest.substr(1), '"', ", \t");
      lists_variables = true;
    } else if (lists_variables && line.starts_with('"') && header.line == top.first_line + at - 1) {
      names = items_of(line, '"', "");
    } else if (line.empty() || line.find_first_of("#%") == 0 || key == "@relation" ||
               (key == "title" && rest.starts_with('='))) {
      continue;
    } else if (key != "@" && key != "@type" && key != "@data" &&
               !(lists_variables && (key == "zone" || line.find('=') != std::string::npos))) {
      break;
    }
    header.cells.insert(header.cells.end(), names.begin(), names.end());
    header.last_line = top.first_line + at;
    if (!names.empty()) header.line = header.last_line;
  }
  return header.last_line > 0 ? std::optional(header) : std::nullopt;
}

bool has_expected_names(const Names& names, const Names& expected) {
  const Positions found = match_names(expected, names);
  const Index absent = std::count(found.begin(), found.end(), -1);
  return 2 * absent < std::ssize(found) && (absent == 0 || !parse_number(expected[0]));
}

bool is_prose(const Names& words) {
  static const Names kWords = split("= : the of by with for and this", " ");
  return std::find_first_of(words.begin(), words.end(), kWords.begin(), kWords.end()) !=
         words.end();
}

bool is_rule(std::string_view text) {
  return text.find_first_not_of("#%!/-=_*+|:,; \t") == std::string_view::npos;
}

Header header_in_comment(const Excerpt& above, Index width, const Names& expected) {
  const auto names_at = [&](Index at) { return names_on(above.lines[at], width); };
  Index last = std::ssize(above.lines) - 1;
  for (Index at = last; at >= 0; --at) {
    Names names = names_at(at);
    if (!has_expected_names(names, expected)) continue;
    // Rows to predict often lack the cell of the target that their header still names.
    if (std::ssize(names) > width && std::ssize(expected) == width) {
      const Positions found = match_names(expected, {names.begin(), names.begin() + width});
      if (std::count(found.begin(), found.end(), -1) == 0) names.resize(width);
    }
    return {names, above.first_line + at};
  }

  // numpy.savetxt and many simulations put the names in a comment, some with units below them.
  const auto has_names = [&](Index at) {
    if (at < 0 || above.lines[at].find_first_of(kCommentMarks) != 0) return false;
    const Names names = names_at(at);
    return std::ssize(names) == width && width > 1 && !is_prose(names) &&
           std::none_of(names.begin(), names.end(), [](auto& name) { return parse_number(name); });
  };
  while (last >= 0 && is_rule(above.lines[last])) --last;
  if (has_names(last - 1) && look_like_units(names_at(last))) --last;
  return has_names(last) ? Header{names_at(last), above.first_line + last} : Header();
}

}  // namespace mlp::table
