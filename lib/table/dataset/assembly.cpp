#include "table/dataset/assembly.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "table/fail.hpp"

namespace mlp::table {
namespace {

using client::check;

client::Schema make_schema(const Parts& parts, const std::vector<Index>& gaps) {
  auto schema = client::make<client::Schema>(mlp_schema_create);
  const auto is_plain = [](const Column& column) {
    return column.name.empty() && !column.is_text();
  };
  if (!std::all_of(parts.features.begin(), parts.features.end(), is_plain) ||
      std::reduce(gaps.begin(), gaps.end()) > 0) {
    for (std::size_t at = 0; at < gaps.size(); ++at) {
      const Column& column = parts.features[at];
      check(mlp_schema_add_column(schema.get(), column.name.c_str(), c_strings(column.words).data(),
                                  std::ssize(column.words), gaps[at] > 0 ? 1 : 0));
    }
  }
  for (const std::string& name : parts.answers.names)
    check(mlp_schema_add_target(schema.get(), name.c_str()));
  for (const std::string& name : parts.answers.class_names)
    check(mlp_schema_add_class(schema.get(), name.c_str()));
  for (const auto& [key, text] : parts.notes) {
    if (!text.empty()) check(mlp_schema_set_note(schema.get(), key.c_str(), text.c_str()));
  }
  return schema;
}

void check_weights(const Column& weight) {
  for (Index row = 0; row < weight.rows(); ++row) {
    if (!(weight[row] >= 0)) {
      fail(MLP_ERROR_DATA, "the weight of row {}, in {}, is {}", row + 1, weight.title(),
           std::isnan(weight[row]) ? "missing" : "negative");
    }
  }
}

}  // namespace

Index drop_rows_without_target(Parts& parts, const std::string& path) {
  if (parts.targets.empty()) return 0;
  const std::vector<Index> gaps = count_gaps(parts.targets);
  if (std::reduce(gaps.begin(), gaps.end()) == 0) return 0;
  std::vector<bool> keep(parts.targets.front().rows(), true);
  for (std::size_t at = 0; at < gaps.size(); ++at) {
    for (Index row = 0; gaps[at] > 0 && row < std::ssize(keep); ++row) {
      if (std::isnan(parts.targets[at][row])) keep[row] = false;
    }
  }
  const Index dropped = std::count(keep.begin(), keep.end(), false);
  if (dropped == std::ssize(keep)) {
    fail(MLP_ERROR_DATA, "no row of {} has a target: {} has {}", path,
         parts.targets[std::max_element(gaps.begin(), gaps.end()) - gaps.begin()].title(),
         counted(*std::max_element(gaps.begin(), gaps.end()), "gap"));
  }
  keep_rows({&parts.features, &parts.targets, &parts.weight, &parts.derivatives}, keep);
  return dropped;
}

std::optional<Column> one_hot_labels(const Columns& columns) {
  Column labels = columns.front();
  bool is_one_hot = true;
  recompute(labels, labels.rows(), [&](Index row) {
    double label = -1;
    for (std::size_t at = 0; at < columns.size() && is_one_hot; ++at) {
      const double value = columns[at][row];
      is_one_hot = !columns[at].is_text() && (value == 0 || (value == 1 && label < 0));
      if (value == 1) label = static_cast<double>(at);
    }
    is_one_hot = is_one_hot && label >= 0;
    return label;
  });
  return is_one_hot ? std::optional(labels) : std::nullopt;
}

void assemble(Parts parts, const std::vector<Index>& gaps, const Request& request, Data& data) {
  const auto held = [&](const Columns& columns) {
    Block block = side_by_side(columns);
    data.arrays.push_back(block.matrix);
    return block;
  };
  const Block x = held(parts.features);
  const Index all = x.matrix->rows();
  const Index first = all * request.share / request.shares;
  const Index rows = all * (request.share + 1) / request.shares - first;
  data.rows_read = rows + (request.share == 0 ? data.rows_read - all : 0);
  data.dataset = client::make<client::Dataset>(mlp_dataset_create, x.matrix->type(), rows,
                                               x.data(first), x.columns, x.matrix->columns());
  mlp_dataset* const dataset = data.dataset.get();
  if (parts.answers.classes > 0) {
    const auto buffer = std::make_shared<Buffer>(x.matrix->folder());
    data.arrays.push_back(buffer);
    auto* const labels = reinterpret_cast<std::int32_t*>(buffer->reserve(rows * 4));
    for (Index row = 0; row < rows; ++row)
      labels[row] = static_cast<std::int32_t>(parts.answers.labels[first + row]);
    check(mlp_dataset_set_labels(dataset, labels, parts.answers.classes));
  } else if (!parts.answers.values.empty()) {
    const Block y = held(parts.answers.values);
    check(mlp_dataset_set_targets(dataset, y.matrix->type(), y.data(first), y.columns,
                                  y.matrix->columns()));
  }
  if (!parts.weight.empty()) {
    check_weights(parts.weight[0]);
    // Weights have no stride.
    replace_values(parts.weight[0], [](double weight) { return weight; });
    const Block weights = held(parts.weight);
    check(mlp_dataset_set_weights(dataset, weights.matrix->type(), weights.data(first)));
  }
  if (!parts.derivatives.empty()) {
    // They fill a matrix of their own, so their rows have no padding.
    const Block derivatives = held(parts.derivatives);
    check(mlp_dataset_set_derivatives(dataset, derivatives.matrix->type(), derivatives.data(first),
                                      derivatives.columns / x.columns, x.columns));
  }
  check(mlp_dataset_set_schema(dataset, make_schema(parts, gaps).get()));
}

std::optional<Data> open_dataset(const Request& request) {
  mlp_file_kind kind = MLP_KIND_OTHER;
  if (request.data != file_of(request.data)) return std::nullopt;
  check(mlp_file_identify(request.data.c_str(), &kind));
  if (kind != MLP_KIND_DATASET) return std::nullopt;
  const auto refuse = [&](const std::string& value, std::string_view flag) {
    if (value.empty()) return;
    fail(MLP_ERROR_ARGUMENT,
         "{} is a dataset, whose columns are settled: {} belongs with mlp convert", request.data,
         flag);
  };
  refuse(request.labels, "--labels");
  if (!request.more_data.empty())
    fail(MLP_ERROR_ARGUMENT, "{} is a dataset, and cannot be joined to other files", request.data);
  refuse(request.derivatives, "--derivatives");
  refuse(joined(request.derivative_columns, ""), "--derivative");
  refuse(request.kept_dimensions, "--keep-dims");
  refuse(request.numeric, "--numeric");
  refuse(request.features, "--features");
  refuse(request.ignore, "--ignore");
  refuse(request.categorical, "--categorical");
  refuse(request.weight, "--weight");
  refuse(request.missing, "--missing");
  refuse(request.not_missing, "--not-missing");

  Data data;
  data.dataset = client::make<client::Dataset>(
      mlp_dataset_open, request.data.c_str(), request.memory_budget, request.share, request.shares);
  data.rows_read = mlp_dataset_rows(data.dataset.get());
  const Names targets = target_names(mlp_dataset_schema(data.dataset.get()));
  const std::vector<Index> named = match_names(list_items(request.target), targets);
  if (named.size() != targets.size() || std::count(named.begin(), named.end(), -1) > 0) {
    refuse(request.target, "--target");
  }
  return data;
}

}  // namespace mlp::table
