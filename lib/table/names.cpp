#include "table/names.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <unordered_map>

#include "table/cell.hpp"
#include "table/fail.hpp"

namespace mlp::table {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

std::vector<Index> match_by_library(const Names& wanted, const Names& names) {
  std::vector<Index> indices(wanted.size());
  if (wanted.empty()) return indices;
  client::check(mlp_match_names(c_strings(wanted).data(), std::ssize(wanted),
                                c_strings(names).data(), std::ssize(names), indices.data()));
  return indices;
}

Names all_folded(Names names) {
  for (std::string& name : names) name = folded(name);
  return names;
}

Names collect(Index count, const std::function<const char*(Index)>& name) {
  Names names;
  for (Index at = 0; at < count; ++at) names.emplace_back(name(at));
  return names;
}

}  // namespace

Names column_names(const mlp_schema* schema) {
  Names names =
      collect(mlp_schema_columns(schema), std::bind_front(mlp_schema_column_name, schema));
  if (std::count(names.begin(), names.end(), "") == std::ssize(names)) names.clear();
  return names;
}

Names category_names(const mlp_schema* schema, Index column) {
  return collect(mlp_schema_categories(schema, column),
                 std::bind_front(mlp_schema_category_name, schema, column));
}

Names target_names(const mlp_schema* schema) {
  return collect(mlp_schema_targets(schema), std::bind_front(mlp_schema_target_name, schema));
}

Names class_names(const mlp_schema* schema) {
  return collect(mlp_schema_classes(schema), std::bind_front(mlp_schema_class_name, schema));
}

std::vector<const char*> c_strings(const Names& names) {
  std::vector<const char*> pointers;
  pointers.reserve(names.size());
  for (const std::string& name : names) pointers.push_back(name.c_str());
  return pointers;
}

std::vector<Index> match_names(const Names& wanted, const Names& names) {
  std::vector<Index> indices = match_by_library(wanted, names);
  if (std::count(indices.begin(), indices.end(), -1) == 0) return indices;
  // The library knows the letter case of ASCII only.
  const std::vector<Index> loose = match_by_library(all_folded(wanted), all_folded(names));
  for (std::size_t at = 0; at < indices.size(); ++at) {
    if (indices[at] < 0) indices[at] = loose[at];
  }
  return indices;
}

std::vector<Index> match_words(const Names& wanted, const Names& words) {
  std::vector<Index> indices = match_names(wanted, words);
  std::map<double, Index> by_value;
  for (Index word = 0; word < std::ssize(words); ++word) {
    if (const std::optional<double> value = parse_number(words[word])) {
      if (const auto [entry, fresh] = by_value.emplace(*value, word); !fresh) entry->second = -1;
    }
  }
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    const std::optional<double> value = parse_number(wanted[at]);
    if (indices[at] < 0 && value && std::abs(*value) < kLeastInexact && by_value.contains(*value))
      indices[at] = by_value[*value];
  }
  return indices;
}

Names distinct_names(Names names) {
  std::unordered_map<std::string, Index> seen;
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (names[at].empty()) names[at] = fmt::format("Unnamed: {}", at);
    while (const Index earlier = seen[names[at]]++) names[at] += fmt::format(".{}", earlier);
  }
  return names;
}

bool is_unnamed(std::string_view name) { return name.starts_with("Unnamed: "); }

bool is_ambiguous_id_name(std::string_view name) {
  return is_one_of(lowered(name),
                   {"no", "nr", "obs", "row", "serial", "sno", "sample", "record", "instant"});
}

bool is_named_like_id(std::string_view name) {
  const std::string lower = lowered(name);
  std::string letters = lower;
  std::erase_if(letters,
                [](char byte) { return byte == ' ' || byte == '_' || byte == '.' || byte == '-'; });
  if (is_ambiguous_id_name(letters) || name == "...1" ||
      is_one_of(letters, {"#", "id", "idx", "index", "rowid", "rowno", "rownum", "rownames",
                          "rownumber", "rowindex", "serialno", "slno", "srno", "uid", "uuid",
                          "idnumber", "sampleid", "recordid", "level0"})) {
    return true;
  }
  // As a word of its own: user_id and PassengerId, but not acid, grid or GRID.
  const char before = name.size() > 2 ? name[name.size() - 3] : 'A';
  return lower.ends_with("id") &&
         (before == '_' || before == ' ' || before == '.' || before == '-' ||
          (before >= 'a' && before <= 'z' && name[name.size() - 2] == 'I'));
}

bool may_name_row_numbers(const Names& names, Index column) {
  const std::string& name = names[column];
  // R calls a column without a name X, and the next X.1; beside Y it is a coordinate.
  if (name == "X") return std::find(names.begin(), names.end() - 1, "Y") == names.end() - 1;
  const std::string lower = lowered(name);
  const std::string stem = lower.substr(0, lower.find_last_not_of("0123456789_. #") + 1);
  std::string noun = stem;  // of "case_no" or "Patient Number"
  if (const std::size_t end = stem.find_last_of("_. ");
      end != std::string::npos &&
      is_one_of(std::string_view(stem).substr(end + 1), {"no", "nr", "num", "number"})) {
    noun.resize(end);
  }
  return is_one_of(lower, {"v1", "x1", "x.1", "var1", "column1", "field1", "c0", "_c0"}) ||
         is_one_of(noun, {"num", "number", "sample", "record", "case", "subject", "patient",
                          "participant", "respondent", "person", "observation", "specimen", "entry",
                          "item", "key"}) ||
         (lower.ends_with("id") && !lower.ends_with("grid") && !lower.ends_with("acid"));
}

std::vector<Index> named_like_targets(const Names& names) {
  // Beside x, y is a coordinate.
  const bool has_x = std::any_of(names.begin(), names.end(), [](const std::string& name) {
    return name == "x" || name == "X";
  });
  std::vector<Index> found;
  for (Index column = 0; column < std::ssize(names); ++column) {
    const std::string name = lowered(names[column]);
    const std::string stem = name.substr(0, name.find_last_not_of("0123456789_ ") + 1);
    if (is_one_of(stem, {"target", "targets", "label", "labels", "class", "outcome", "output",
                         "response"}) ||
        (stem == "y" && !(has_x && name == "y"))) {
      found.push_back(column);
    }
  }
  return found;
}

std::string listed(const Names& names) {
  constexpr std::size_t kRoom = 70;
  std::string text;
  for (const std::string& name : names) {
    if (!text.empty() && text.size() + name.size() > kRoom) return text + ", ...";
    text += (text.empty() ? "" : ", ") + (name.size() > kRoom ? shown(name) : name);
  }
  return text;
}

std::string joined(const Names& names, std::string_view separator) {
  std::string text;
  for (const std::string& name : names) (text += &name == names.data() ? "" : separator) += name;
  return text;
}

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : (noun.ends_with('s') ? "es" : "s"));
}

}  // namespace mlp::table
