// Loading for a new model: what each column is for comes from the flags and the table itself.
#include "table/load.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "table/dataset/derivatives.hpp"
#include "table/dataset/labels.hpp"
#include "table/dataset/targets.hpp"
#include "table/fail.hpp"
#include "table/grid/grid.hpp"

namespace mlp::table {
namespace {

struct Plan {
  Positions features;
  Positions targets;
  Positions weight;
  Positions derivatives;
  Positions likely_ids;  // by their name and place
  bool default_target = false;
  std::vector<Use> uses;
  std::vector<bool> categorical;
  Names left_out;
};

// Labels are read as written, since 1.10 is not 1.1 and 3+ is no number.
Use::Kind target_kind(const Request& request, bool is_single) {
  const std::string task = lowered(request.task);
  if (task == "regression") return Use::numbers;
  return is_single && !task.empty() && task != "multilabel" ? Use::words : Use::either;
}

// Sets columns that may only number or name the rows apart from the features.
void plan_ids(const Source& source, Plan& plan) {
  bool leads = true;  // only ids and columns that are no features come before
  for (Index position = 0; position < source.width() && source.shape.empty(); ++position) {
    if (plan.uses[position].role != Use::feature) continue;
    const ColumnProfile& profile = source.profiles[position];
    const bool likely = leads && source.is_named_like_id(position);
    const bool possible =
        profile.whole_numbers && profile.all_different && source.profiled_rows >= kTellingRows &&
        (source.names.empty() ? position == plan.features[0] && profile.counts_up
                              : source.is_named_like_id(position) ||
                                    (leads && may_name_row_numbers(source.names, position)));
    leads = leads && (likely || possible);
    if (!(likely || possible) || plan.uses[position].kind != Use::either ||
        plan.features.size() == 1)
      continue;
    if (likely) plan.likely_ids.push_back(position);
    if (profile.whole_numbers) {
      plan.uses[position].role = Use::possible_id;
    } else if (profile.text && profile.all_different) {
      plan.uses[position].role = Use::skipped;
      std::erase(plan.features, position);
      plan.left_out.push_back(source.column(position).title() + " (it names the rows)");
    }
  }
}

Plan make_plan(const Source& source, const Request& request) {
  Plan plan;
  plan.uses.resize(source.width());
  plan.categorical.resize(source.width());
  plan.features = source.select(request.features, "--features");
  plan.derivatives = derivative_positions(source, request);
  plan.weight = source.select(request.weight, "--weight");
  if (plan.weight.size() > 1) fail(MLP_ERROR_ARGUMENT, "--weight takes one column");
  const bool in_data = request.labels.empty() && request.target != "none";
  if (in_data) plan.targets = source.select(request.target, "--target");
  for (const Index position : source.select(request.categorical, "--categorical"))
    plan.categorical[position] = true;

  if (!source.grid && !request.kept_dimensions.empty())
    fail(MLP_ERROR_ARGUMENT, "--keep-dims is for variables, and {} has none", source.path);
  if (source.grid && in_data && plan.targets.empty())
    fail(MLP_ERROR_ARGUMENT, "name the variables to predict with --target, or give --target none");

  std::vector<const char*> claims(source.width());
  const auto claim = [&](const Positions& positions, const char* flag) {
    for (const Index position : positions) {
      if (claims[position] != nullptr) {
        fail(MLP_ERROR_ARGUMENT, "{} is named by both {} and {}", source.column(position).title(),
             claims[position], flag);
      }
      claims[position] = flag;
    }
  };
  const Positions ignored = source.select(request.ignore, "--ignore");
  std::erase_if(plan.features, [&](Index position) {
    return std::count(ignored.begin(), ignored.end(), position) > 0;
  });
  claim(ignored, "--ignore");
  claim(plan.features, "--features");
  claim(plan.targets, "--target");
  claim(plan.weight, "--weight");
  claim(plan.derivatives, "--derivative");
  Positions unclaimed;
  for (Index position = 0; position < source.width(); ++position) {
    if (claims[position] == nullptr) unclaimed.push_back(position);
  }
  plan.default_target = in_data && plan.targets.empty() && source.shape.size() <= 2 &&
                        source.width() > 1 && !unclaimed.empty();
  if (plan.default_target) {
    plan.targets = {unclaimed.back()};
    unclaimed.pop_back();
  }
  Names unused;
  if (request.features.empty()) plan.features = std::exchange(unclaimed, {});
  for (const Positions& positions : {ignored, unclaimed}) {
    for (const Index position : positions) unused.push_back(source.column(position).reference());
  }
  if (!unused.empty() && !source.grid) plan.left_out.push_back(listed(unused) + " (as asked)");

  set_uses(plan.features, {Use::feature, Use::either, request.is_exact}, plan.uses);
  set_uses(plan.targets, {Use::target, target_kind(request, plan.targets.size() == 1)}, plan.uses);
  for (const Index position : source.select(request.numeric, "--numeric")) {
    if (plan.categorical[position])
      fail(MLP_ERROR_ARGUMENT, "{} is named by both --numeric and --categorical",
           source.column(position).title());
    plan.uses[position].kind = Use::numbers;
  }
  for (Index position = 0; position < source.width(); ++position) {
    if (plan.categorical[position]) plan.uses[position].kind = Use::words;
  }
  for (const Positions& positions : {plan.weight, plan.derivatives})
    set_uses(positions, {Use::auxiliary, Use::numbers}, plan.uses);
  if (request.features.empty()) plan_ids(source, plan);
  return plan;
}

// A time step or a grid index has a name of its own, or else repeats, or is no whole number.
// A column that is no likely id must hold each row's number once.
bool only_numbers_the_rows(const Column& column, const Positions& likely_ids) {
  std::vector<double> values(column.rows());
  bool counts_up = column[0] == 0 || column[0] == 1;
  for (Index row = 0; row < column.rows(); ++row) {
    values[row] = column[row];
    if (values[row] != std::floor(values[row])) return false;
    counts_up = counts_up && values[row] == values[0] + static_cast<double>(row);
  }
  if (column.name.empty() || counts_up) return counts_up;
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  if (std::binary_search(likely_ids.begin(), likely_ids.end(), column.position)) {
    // Under a name that a measurement may have, the numbers must be as dense as those of rows.
    const bool is_dense = values.back() - values[0] < 2 * static_cast<double>(column.rows());
    return is_unnamed(column.name) || (std::ssize(values) * 10 >= column.rows() * 9 &&
                                       (is_dense || !is_ambiguous_id_name(column.name)));
  }
  return std::ssize(values) == column.rows() && (values[0] == 0 || values[0] == 1) &&
         values.back() - values[0] == static_cast<double>(column.rows() - 1);
}

// Leaves out the features that say nothing or give the answer away. Returns the gaps of the rest.
std::vector<Index> drop_useless_features(Parts& parts, Plan& plan) {
  const std::vector<Index> all_gaps = count_gaps(parts.features);
  std::vector<Index> gaps;
  Columns kept;
  Names empty;
  for (std::size_t at = 0; at < all_gaps.size(); ++at) {
    Column& column = parts.features[at];
    const bool is_last_hope = kept.empty() && at + 1 == all_gaps.size();
    if (all_gaps[at] == column.rows() && !parts.targets.empty()) {
      empty.push_back(column.reference());
    } else if (plan.uses[column.position].role == Use::possible_id && !is_last_hope &&
               only_numbers_the_rows(column, plan.likely_ids)) {
      plan.left_out.push_back(column.title() + " (it numbers the rows; --features can keep it)");
    } else {
      kept.push_back(std::move(column));
      gaps.push_back(all_gaps[at]);
    }
  }
  if (!empty.empty()) plan.left_out.push_back(listed(empty) + " (empty)");
  parts.features = std::move(kept);
  return gaps;
}

std::string describe(const Columns& columns) {
  if (!columns.front().name.empty()) return listed(names_of(columns));
  return (columns.size() == 1 ? "column " : "columns ") +
         listed(list_items(position_list(positions_of(columns))));
}

void describe_features(const Columns& features, const std::vector<Index>& gaps, Names& summary) {
  summary.push_back(fmt::format("Features: {}: {}", features.size(), describe(features)));
  Names encoded;
  Names filled;
  for (std::size_t at = 0; at < features.size(); ++at) {
    const Column& column = features[at];
    const std::string name = column.name.empty() ? column.title() : column.name;
    if (column.is_text()) encoded.push_back(fmt::format("{} ({})", name, column.words.size()));
    if (gaps[at] > 0) filled.push_back(fmt::format("{} ({})", name, gaps[at]));
  }
  if (!encoded.empty()) summary.push_back("One-hot:  " + listed(encoded));
  if (!filled.empty()) {
    summary.push_back(fmt::format("Gaps:     {} missing, to be filled from the training rows: {}",
                                  std::reduce(gaps.begin(), gaps.end()), listed(filled)));
  }
}

std::string describe(const mlp_dataset* dataset) {
  const Index classes = mlp_dataset_classes(dataset);
  return fmt::format(
      "{}, {}", counted(mlp_dataset_columns(dataset), "feature"),
      classes > 0 ? counted(classes, "class") : counted(mlp_dataset_targets(dataset), "target"));
}

StoredLayout layout_of(const Source& source, const Request& request, const Plan& plan,
                       const Parts& parts) {
  StoredLayout layout;
  layout.dialect = source.dialect;
  layout.missing = request.missing;
  layout.not_missing = request.not_missing;
  layout.width = source.grid ? 0 : source.width();
  layout.features = positions_of(parts.features);
  layout.targets = plan.targets;
  layout.weight = plan.weight;
  if (!parts.weight.empty()) layout.weight_name = parts.weight[0].name;
  layout.first_feature = pattern_of(source.profiles[layout.features[0]]);
  if (!source.grid) return layout;
  layout.kept_dimensions = request.kept_dimensions;
  layout.dimensions = joined(source.grid->order, ",");
  for (const Column& column : parts.features) layout.feature_units.push_back(column.units);
  for (const Column& column : parts.targets) layout.target_units.push_back(column.units);
  return layout;
}

// With `objections`, what would stop the loading for want of a flag is listed there instead.
Data load(const Request& request, Names* objections) {
  const auto insist = [&](const auto& step) {
    try {
      step();
    } catch (const client::Error& error) {
      if (objections == nullptr) throw;
      objections->push_back(std::string("To train: ") + error.what());
    }
  };
  if (std::optional<Data> data = open_dataset(request)) {
    data->summary = {
        fmt::format("Data:     {}: {}{}, {}", request.data, counted(data->rows_read, "row"),
                    request.shares > 1 ? " in this share" : "", describe(data->dataset.get()))};
    return std::move(*data);
  }
  SourceOptions options = source_options(request);
  if (request.labels.empty()) options.expected_names = list_items(request.target);
  std::erase_if(options.expected_names,
                [](const std::string& name) { return parse_number(name) || name == "none"; });
  const auto source = open_source(request.data, options);
  Plan plan = make_plan(*source, request);
  const auto need_features = [&](bool any) {
    if (!any) fail(MLP_ERROR_DATA, "{} has no column left to use as a feature", source->path);
  };
  need_features(!plan.features.empty());

  prepare_for_labels(*source, request);
  Parts parts;
  {
    const Columns columns = source->read(plan.uses);
    parts.features = pick(columns, plan.features);
    parts.targets = pick(columns, plan.targets);
    parts.weight = pick(columns, plan.weight);
    parts.derivatives = pick(columns, plan.derivatives);
  }
  Data data;
  data.rows_read = parts.features.front().rows();
  if (!request.labels.empty())
    parts.targets = read_labels(request, *source, {}, target_kind(request, true), data.rows_read);
  if (plan.default_target) {
    insist([&] {
      check_default_target(parts.targets[0], parts.features, source->names, source->path);
    });
  }

  // Ids show best before any row is dropped, and empty columns after.
  std::vector<Index> gaps = drop_useless_features(parts, plan);
  need_features(!parts.features.empty());
  read_derivative_array(request, parts);
  data.rows_read += source->rows_without_target;
  const Index dropped = drop_rows_without_target(parts, source->path);
  if (dropped > 0) {
    for (Use& use : plan.uses) use.role = Use::feature;
    gaps = drop_useless_features(parts, plan);
    need_features(!parts.features.empty());
  }
  if (const Index all = dropped + source->rows_without_target; all > 0) {
    plan.left_out.push_back(counted(all, "row") + " without a target" +
                            (parts.targets[0].has_na && parts.targets[0].has_words()
                                 ? " (--not-missing NA makes NA a label)"
                                 : ""));
  }
  for (Columns* columns : {&parts.features, &parts.targets}) {
    const bool in_data = columns == &parts.features || request.labels.empty();
    for (Column& column : *columns) {
      if (!column.is_text()) continue;
      sort_words(column);
      insist([&] { check_na(column, request); });
      if (in_data && !plan.categorical[column.position]) {
        insist([&] { check_categories(column, source->path); });
      }
    }
  }

  data.summary = {fmt::format(
      "Data:     {}: {}{} ({})", source->path, counted(data.rows_read, "row"),
      source->grid ? "" : ", " + counted(source->width(), "column"), source->description)};
  for (const std::string& remark : source->remarks) data.summary.push_back("Note:     " + remark);
  describe_features(parts.features, gaps, data.summary);
  for (const std::string& line : plan.left_out) data.summary.push_back("Left out: " + line);
  if (!parts.weight.empty()) data.summary.push_back("Weights:  " + describe(parts.weight));
  if (!parts.targets.empty()) {
    data.summary.push_back(fmt::format(
        "Target:   {}{}", request.labels.empty() ? describe(parts.targets) : request.labels,
        plan.default_target ? " (the last column; --target chooses another)" : ""));
    insist([&] { data.summary.push_back("Task:     " + settle_answers(parts, request)); });
  }

  StoredLayout layout = layout_of(*source, request, plan, parts);
  if (!parts.derivatives.empty()) {
    layout.derivatives = derivative_entries(request, parts);
    data.summary.push_back(settle_derivatives(layout.derivatives, parts));
  }
  layout.store(parts.notes);
  if (objections == nullptr) assemble(std::move(parts), gaps, request, data);
  return data;
}

}  // namespace

Data load(const Request& request) { return load(request, nullptr); }

Names survey(const Request& request) {
  Names objections;
  Names lines = load(request, &objections).summary;
  lines.insert(lines.end(), objections.begin(), objections.end());
  return lines;
}

}  // namespace mlp::table
