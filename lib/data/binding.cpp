#include "data/binding.hpp"

#include <cmath>
#include <numeric>

#include "core/error.hpp"

namespace mlp {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

std::vector<Index> in_order(Index count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

// For each of `wanted`, which must all be there, its index in `present`.
std::vector<Index> find_all(const std::vector<std::string>& wanted,
                            const std::vector<std::string>& present, const char* what) {
  if (wanted == present) return in_order(std::ssize(wanted));
  std::vector<Index> indices = match_names(wanted, present);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (indices[i] < 0)
      fail(MLP_ERROR_DATA, "the data has no ", what, " '", wanted[i], "', or more than one");
  }
  return indices;
}

std::vector<std::string> column_names(const Schema& schema) {
  std::vector<std::string> names;
  for (const Column& column : schema.columns) names.push_back(column.name);
  return names;
}

std::vector<Index> bind_categories(const Shape& model, Index column, const Shape& dataset,
                                   Index source) {
  const std::vector<std::string> none;
  const auto& wanted =
      model.schema.columns.empty() ? none : model.schema.columns[column].categories;
  if (dataset.schema.columns.empty()) return in_order(std::ssize(wanted));
  const auto& present = dataset.schema.columns[source].categories;
  if (wanted.empty() != present.empty()) {
    fail(MLP_ERROR_DATA, dataset.schema.describe_column(source), " holds ",
         present.empty() ? "numbers, but the model expects categories"
                         : "categories, but the model expects numbers");
  }
  return match_names(present, wanted);
}

bool ignores_unknown(const Schema& schema, Index column) {
  const auto note = schema.notes.find("ignore_unknown");
  return note != schema.notes.end() &&
         concat(",", note->second, ",").find(concat(",", column, ",")) != std::string::npos;
}

// The category after the model's last one sets none of the inputs.
void ignore_unknown(ColumnMap::Entry& entry) {
  std::ranges::replace(entry.categories, -1, entry.inputs);
  if (!entry.has_gaps) entry.fill = static_cast<double>(entry.inputs);
  entry.has_gaps = true;
}

ColumnMap bind_targets(const Shape& model, const Shape& dataset) {
  // Columns of class probabilities are named after their classes.
  const auto& wanted = model.classes > 0 ? model.schema.classes : model.schema.targets;
  const auto& present = dataset.schema.targets;
  if (std::ssize(wanted) != model.targets || present.empty() || dataset.targets == 1) {
    if (dataset.targets != model.targets) {
      fail(MLP_ERROR_DATA, "the data has ", dataset.targets, " targets, but the model has ",
           model.targets, " outputs");
    }
    return {};
  }
  const std::vector<Index> sources = find_all(wanted, present, "target");
  if (sources == in_order(dataset.targets)) return {};
  std::vector<ColumnMap::Entry> entries;
  entries.reserve(sources.size());
  for (const Index source : sources)
    entries.push_back({source, std::ssize(entries), 1, {}, false, kNan});
  return ColumnMap(std::move(entries));
}

}  // namespace

double ColumnMap::Entry::translate(double cell) const {
  if (categories.empty()) return cell;
  const bool is_index =
      cell >= 0 && cell < static_cast<double>(categories.size()) && cell == std::floor(cell);
  const Index category = is_index ? categories[static_cast<Index>(cell)] : -1;
  return category < 0 ? kNan : static_cast<double>(category);
}

ColumnMap::ColumnMap(std::vector<Entry> entries) : entries_(std::move(entries)) {
  for (Index index = 0; const Entry& entry : entries_)
    entry_of_input_.insert(entry_of_input_.end(), entry.inputs, index++);
}

double ColumnMap::encoded_value(const ArrayView& from, Index row, Index input) const {
  const Entry& entry = entries_[entry_of_input_[input]];
  const double cell = from.at(row, entry.column);
  const double value = std::isnan(cell) ? entry.fill : entry.translate(cell);
  if (entry.categories.empty() || std::isnan(value)) return value;
  return value == static_cast<double>(input - entry.first_input) ? 1 : 0;
}

void ColumnMap::encode(const ArrayView& from, Index row, double* to) const {
  with_type(from.type, [&]<class T>(T) {
    const T* const cells = from.row<T>(row);
    for (const Entry& entry : entries_) {
      const auto cell = static_cast<double>(cells[entry.column]);
      const double value = std::isnan(cell) ? entry.fill : entry.translate(cell);
      double* const inputs = to + entry.first_input;
      if (entry.categories.empty()) {
        *inputs = value;
      } else if (std::isnan(value)) {
        std::fill_n(inputs, entry.inputs, kNan);
      } else {
        std::fill_n(inputs, entry.inputs, 0.0);
        if (const auto hot = static_cast<Index>(value); hot < entry.inputs) inputs[hot] = 1;
      }
    }
  });
}

ColumnMap bind_features(const Shape& model, const Shape& dataset) {
  const bool by_name = model.schema.has_column_names() && dataset.schema.has_column_names();
  const bool encoded_already = dataset.schema.columns.empty() && dataset.columns != model.columns &&
                               dataset.columns == model.schema.inputs(model.columns);
  if (encoded_already) return {};
  if (!by_name && dataset.columns != model.columns) {
    fail(MLP_ERROR_DATA, "the data has ", dataset.columns, " feature columns, but the model has ",
         model.columns);
  }
  if (model.schema.columns.empty() && dataset.schema.columns.empty()) return {};

  const std::vector<Index> sources =
      by_name ? find_all(column_names(model.schema), column_names(dataset.schema), "column")
              : in_order(model.columns);
  std::vector<ColumnMap::Entry> entries;
  bool direct = dataset.columns == model.columns;
  const Column plain;
  for (Index index = 0, input = 0; index < model.columns; ++index) {
    const Column& column = model.schema.columns.empty() ? plain : model.schema.columns[index];
    entries.push_back({sources[index], input, column.inputs(),
                       bind_categories(model, index, dataset, sources[index]), column.has_gaps,
                       column.fill});
    if (!column.categories.empty() && ignores_unknown(model.schema, index))
      ignore_unknown(entries.back());
    input += column.inputs();
    direct &= sources[index] == index && column.categories.empty() && !column.has_gaps;
  }
  return direct ? ColumnMap() : ColumnMap(std::move(entries));
}

Binding bind(const Shape& model, const Shape& dataset) {
  Binding binding{bind_features(model, dataset), {}, {}};
  if (dataset.classes == 0) {
    if (dataset.targets == 0) fail(MLP_ERROR_DATA, "the dataset has neither labels nor targets");
    binding.targets = bind_targets(model, dataset);
  } else if (model.classes == 0) {
    fail(MLP_ERROR_DATA, "the data has class labels, but the model needs a target for each output");
  } else if (!model.schema.classes.empty() && !dataset.schema.classes.empty()) {
    for (const Index found : match_names(dataset.schema.classes, model.schema.classes)) {
      binding.classes.push_back(static_cast<std::int32_t>(found));
    }
  }
  return binding;
}

}  // namespace mlp
