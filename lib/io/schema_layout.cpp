#include "io/schema_layout.hpp"

#include <cmath>

#include "io/hdf5/values.hpp"

namespace mlp::io {
namespace {

using Views = std::vector<std::string_view>;

void write_columns(const GroupWriter& group, const std::vector<Column>& columns) {
  Views names;
  Views categories;
  std::vector<std::int32_t> category_counts;
  std::vector<std::uint8_t> has_gaps;
  std::vector<double> fills;
  for (const Column& column : columns) {
    names.emplace_back(column.name);
    categories.insert(categories.end(), column.categories.begin(), column.categories.end());
    category_counts.push_back(static_cast<std::int32_t>(column.categories.size()));
    has_gaps.push_back(column.has_gaps ? 1 : 0);
    fills.push_back(column.fill);
  }
  group.write_texts("names", names);
  group.write_texts("categories", categories);
  if (!categories.empty()) group.write("category_counts", category_counts);
  if (std::count(has_gaps.begin(), has_gaps.end(), 1) > 0) group.write("has_gaps", has_gaps);
  if (std::any_of(fills.begin(), fills.end(), [](double fill) { return !std::isnan(fill); })) {
    group.write("fill", fills);
  }
}

std::vector<std::string> read_names(const Node& group, const std::string& name) {
  std::optional<Node> node = group.find(name);
  if (!node) return {};
  const Values names(std::move(*node));
  names.expect_shape({names.size()});
  if (names.size() > MLP_MAX_WIDTH) {
    fail(MLP_ERROR_LIMIT, names.place(), " has ", names.size(), " names, past the limit of ",
         Index{MLP_MAX_WIDTH});
  }
  return names.texts();
}

template <class T>
std::vector<T> read_per_column(const Node& group, const std::string& name, Index columns,
                               T absent) {
  std::optional<Node> node = group.find(name);
  if (!node) return std::vector<T>(columns, absent);
  const Values values(std::move(*node));
  values.expect_shape({columns});
  return values.numbers<T>();
}

std::vector<Column> read_columns(const Node& group) {
  std::vector<std::string> names = read_names(group, "names");
  const std::vector<std::string> categories = read_names(group, "categories");
  const Index count = std::ssize(names);
  const auto category_counts = read_per_column<std::int32_t>(group, "category_counts", count, 0);
  const auto has_gaps = read_per_column<std::uint8_t>(group, "has_gaps", count, 0);
  const auto fills = read_per_column(group, "fill", count, Column{}.fill);

  const auto fail_counts = [&] {
    fail(MLP_ERROR_FORMAT, group.path(), "/category_counts does not fit the ", categories.size(),
         " categories");
  };
  std::vector<Column> columns;
  columns.reserve(count);
  auto next = categories.begin();
  for (Index index = 0; index < count; ++index) {
    const Index own = category_counts[index];
    if (own < 0 || own > categories.end() - next) fail_counts();
    if (own > MLP_MAX_CATEGORIES) {
      fail(MLP_ERROR_LIMIT, "column ", index, " has ", own, " categories, past the limit of ",
           Index{MLP_MAX_CATEGORIES});
    }
    columns.push_back(
        {std::move(names[index]), {next, next + own}, has_gaps[index] != 0, fills[index]});
    next += own;
    if (!columns.back().can_take(fills[index])) {
      fail(MLP_ERROR_FORMAT, group.path(), "/fill: ", fills[index], " cannot fill column ", index);
    }
  }
  if (next != categories.end()) fail_counts();
  return columns;
}

}  // namespace

void write_output_names(const GroupWriter& root, const Schema& schema) {
  root.write_texts("target_names", Views(schema.targets.begin(), schema.targets.end()));
  root.write_texts("class_names", Views(schema.classes.begin(), schema.classes.end()));
}

void write_schema(const GroupWriter& root, const Schema& schema) {
  if (!schema.columns.empty()) write_columns(root.group("columns"), schema.columns);
  write_output_names(root, schema);
  if (schema.notes.empty()) return;
  const GroupWriter notes = root.group("notes");
  for (const auto& [key, text] : schema.notes) notes.set(key, text);
}

Schema read_schema(const Node& root) {
  Schema schema;
  if (const auto columns = root.find("columns")) schema.columns = read_columns(*columns);
  schema.targets = read_names(root, "target_names");
  schema.classes = read_names(root, "class_names");
  if (const auto notes = root.find("notes")) {
    for (const std::string& key : notes->attribute_names()) {
      schema.notes[key] = Values(*notes, key).single<std::string>();
    }
    for (const std::string& key : notes->child_names()) {
      schema.notes[key] = Values(notes->at(key)).single<std::string>();
    }
  }
  return schema;
}

}  // namespace mlp::io
