#include "python/dataset.hpp"

namespace mlp::python {
namespace {

using client::check;

std::vector<const char*> pointers(const Texts& texts) {
  std::vector<const char*> starts;
  starts.reserve(texts.size());
  for (const std::string& text : texts) starts.push_back(text.c_str());
  return starts;
}

Texts collect(std::int64_t count, const auto& text_at) {
  Texts texts;
  for (std::int64_t index = 0; index < count; ++index) texts.emplace_back(text_at(index));
  return texts;
}

client::Schema make_schema(const Names& names) {
  const auto& [columns, targets, classes] = names;
  auto schema = client::make<client::Schema>(mlp_schema_create);
  for (const auto& [name, categories, has_gaps] : columns) {
    check(mlp_schema_add_column(schema.get(), name.c_str(), pointers(categories).data(),
                                std::ssize(categories), has_gaps ? 1 : 0));
  }
  for (const std::string& name : targets) check(mlp_schema_add_target(schema.get(), name.c_str()));
  for (const std::string& name : classes) check(mlp_schema_add_class(schema.get(), name.c_str()));
  return schema;
}

void check_matrix(const Array& array) {
  if (array.rank() != 2 || !array.has_packed_rows()) throw nb::type_error("not a matrix of rows");
}

}  // namespace

std::vector<std::int64_t> match_names(const Texts& wanted, const Texts& names) {
  std::vector<std::int64_t> indices(wanted.size());
  check(mlp_match_names(pointers(wanted).data(), std::ssize(wanted), pointers(names).data(),
                        std::ssize(names), indices.data()));
  return indices;
}

Names read_names(const mlp_schema* schema) {
  std::vector<Column> columns;
  for (std::int64_t column = 0; column < mlp_schema_columns(schema); ++column) {
    const auto category = [&](auto i) { return mlp_schema_category_name(schema, column, i); };
    columns.emplace_back(mlp_schema_column_name(schema, column),
                         collect(mlp_schema_categories(schema, column), category),
                         mlp_schema_column_has_gaps(schema, column) > 0);
  }
  const auto target = [&](auto i) { return mlp_schema_target_name(schema, i); };
  const auto label = [&](auto i) { return mlp_schema_class_name(schema, i); };
  return {columns, collect(mlp_schema_targets(schema), target),
          collect(mlp_schema_classes(schema), label)};
}

Dataset::Dataset(nb::handle x, nb::handle y, std::int64_t classes, nb::handle weights,
                 nb::handle derivatives, const Names& names)
    : x_(x),
      y_(classes > 0 ? nb::none() : y),
      labels_(classes > 0 ? y : nb::none(), "y", {rows()}),
      weights_(weights, "sample_weight", {rows()}),
      derivatives_(derivatives, "derivatives", {rows(), y_.columns(), x_.columns()}) {
  check_matrix(x_);
  handle_ = client::make<client::Dataset>(mlp_dataset_create, x_.type(), rows(), x_.data(),
                                          x_.columns(), x_.stride());
  mlp_dataset* const dataset = handle_.get();
  if (y_.exists()) {
    check_matrix(y_);
    if (y_.rows() != rows()) {
      throw std::invalid_argument("y has " + std::to_string(y_.rows()) + " rows, but x has " +
                                  std::to_string(rows()));
    }
    check(mlp_dataset_set_targets(dataset, y_.type(), y_.data(), y_.columns(), y_.stride()));
  }
  if (labels_.exists()) check(mlp_dataset_set_labels(dataset, labels_.as<std::int32_t>(), classes));
  if (weights_.exists()) check(mlp_dataset_set_weights(dataset, weights_.type(), weights_.data()));
  if (derivatives_.exists()) {
    check(mlp_dataset_set_derivatives(dataset, derivatives_.type(), derivatives_.data(),
                                      y_.columns(), x_.columns()));
  }
  if (names != Names()) check(mlp_dataset_set_schema(dataset, make_schema(names).get()));
}

}  // namespace mlp::python
