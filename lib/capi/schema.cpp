#include <cmath>

#include "capi/handles.hpp"

using namespace mlp;
using namespace mlp::capi;

namespace {

auto& schema_of(auto* handle) { return deref(unwrap(handle), "schema"); }

const Column& column_of(const mlp_schema* handle, Index column) {
  return item(schema_of(handle).columns, column, "column");
}

std::vector<std::string> texts(const char* const* list, Index count, Index limit,
                               const char* name) {
  check_size(count, 0, limit, concat("the number of ", name).c_str());
  std::vector<std::string> result;
  for (Index i = 0; i < count; ++i)
    result.emplace_back(non_null(non_null(list, name)[i], "a name"));
  return result;
}

template <class Item>
void append(std::vector<Item>& list, Item added, const char* name) {
  check_size(std::ssize(list) + 1, 1, MLP_MAX_WIDTH, name);
  list.push_back(std::move(added));
}

}  // namespace

mlp_status mlp_schema_create(mlp_schema** schema) {
  return guarded([&] {
    mlp_schema*& handle = deref(schema, "the address for the new handle");
    handle = reinterpret_cast<mlp_schema*>(std::make_unique<Schema>().release());
  });
}

void mlp_schema_free(mlp_schema* schema) { delete unwrap(schema); }

mlp_status mlp_schema_add_column(mlp_schema* schema, const char* name,
                                 const char* const* category_names, int64_t categories,
                                 int has_gaps) {
  return guarded([&] {
    Column column{non_null(name, "name"),
                  texts(category_names, categories, MLP_MAX_CATEGORIES, "categories"),
                  has_gaps != 0};
    append(schema_of(schema).columns, std::move(column), "the number of columns");
  });
}

mlp_status mlp_schema_set_fill(mlp_schema* schema, int64_t column, double fill) {
  return guarded([&] {
    if (!column_of(schema, column).can_take(fill) || std::isnan(fill)) {
      fail(MLP_ERROR_ARGUMENT, fill, " cannot fill ", schema_of(schema).describe_column(column));
    }
    Column& filled = schema_of(schema).columns[column];
    filled.has_gaps = true;
    filled.fill = fill;
  });
}

mlp_status mlp_schema_add_target(mlp_schema* schema, const char* name) {
  return guarded([&] {
    append<std::string>(schema_of(schema).targets, non_null(name, "name"), "the number of targets");
  });
}

mlp_status mlp_schema_add_class(mlp_schema* schema, const char* name) {
  return guarded([&] {
    append<std::string>(schema_of(schema).classes, non_null(name, "name"), "the number of classes");
  });
}

mlp_status mlp_schema_set_note(mlp_schema* schema, const char* key, const char* text) {
  return guarded([&] {
    const std::string name = non_null(key, "key");
    if (name.empty() || folded(name).size() != name.size() ||
        folded(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") !=
            std::string::npos) {
      fail(MLP_ERROR_ARGUMENT, "the key '", name,
           "' is not made of letters, digits and underscores");
    }
    schema_of(schema).notes.insert_or_assign(name, non_null(text, "text"));
  });
}

int64_t mlp_schema_columns(const mlp_schema* schema) {
  return accessor([&] { return std::ssize(schema_of(schema).columns); });
}

const char* mlp_schema_column_name(const mlp_schema* schema, int64_t column) {
  return accessor([&] { return column_of(schema, column).name.c_str(); });
}

int mlp_schema_column_has_gaps(const mlp_schema* schema, int64_t column) {
  return accessor([&] { return column_of(schema, column).has_gaps ? 1 : 0; });
}

double mlp_schema_column_fill(const mlp_schema* schema, int64_t column) {
  double fill = Column{}.fill;
  guarded([&] { fill = column_of(schema, column).fill; });
  return fill;
}

int64_t mlp_schema_categories(const mlp_schema* schema, int64_t column) {
  return accessor([&] { return std::ssize(column_of(schema, column).categories); });
}

const char* mlp_schema_category_name(const mlp_schema* schema, int64_t column, int64_t category) {
  return accessor(
      [&] { return item(column_of(schema, column).categories, category, "category").c_str(); });
}

int64_t mlp_schema_targets(const mlp_schema* schema) {
  return accessor([&] { return std::ssize(schema_of(schema).targets); });
}

const char* mlp_schema_target_name(const mlp_schema* schema, int64_t target) {
  return accessor([&] { return item(schema_of(schema).targets, target, "target").c_str(); });
}

int64_t mlp_schema_classes(const mlp_schema* schema) {
  return accessor([&] { return std::ssize(schema_of(schema).classes); });
}

const char* mlp_schema_class_name(const mlp_schema* schema, int64_t index) {
  return accessor([&] { return item(schema_of(schema).classes, index, "class").c_str(); });
}

const char* mlp_schema_note(const mlp_schema* schema, const char* key) {
  return accessor([&]() -> const char* {
    const auto& notes = schema_of(schema).notes;
    const auto note = notes.find(non_null(key, "key"));
    return note == notes.end() ? nullptr : note->second.c_str();
  });
}

const char* mlp_schema_next_note(const mlp_schema* schema, const char* key) {
  return accessor([&]() -> const char* {
    const auto& notes = schema_of(schema).notes;
    const auto next = notes.upper_bound(non_null(key, "key"));
    return next == notes.end() ? nullptr : next->first.c_str();
  });
}

mlp_status mlp_match_names(const char* const* wanted, int64_t wanted_count,
                           const char* const* names, int64_t name_count, int64_t* indices) {
  return guarded([&] {
    const std::vector<Index> found =
        match_names(texts(wanted, wanted_count, MLP_MAX_WIDTH, "wanted names"),
                    texts(names, name_count, MLP_MAX_WIDTH, "names"));
    if (!found.empty()) std::copy(found.begin(), found.end(), non_null(indices, "indices"));
  });
}
