// Loading for a model that exists: it says what each column is.
#include <algorithm>
#include <numeric>
#include <set>

#include "table/dataset/derivatives.hpp"
#include "table/dataset/labels.hpp"
#include "table/dataset/locate.hpp"
#include "table/fail.hpp"

namespace mlp::table {
namespace {

bool has_label_words(const mlp_model* model) {
  for (Index output = 0; output < mlp_model_outputs(model); ++output) {
    if (!note_of(mlp_model_schema(model), label_note(output, true)).empty()) return true;
  }
  return false;
}

// Makes each cell the index of its word among `known`, as a number.
void index_among(Column& column, const Names& known, const std::string& path) {
  if (!column.is_text()) numbers_to_words(column);
  sort_words(column);
  const std::vector<Index> indices = match_words(column.words, known);
  if (const auto unknown = std::find(indices.begin(), indices.end(), -1);
      unknown != indices.end()) {
    fail(MLP_ERROR_DATA, "{}, {} has the unknown label {}; the model knows {}", path,
         column.title(), shown(column.words[unknown - indices.begin()]), listed(known));
  }
  replace_values(
      column, [&](double word) { return static_cast<double>(indices[static_cast<Index>(word)]); });
  column.words.clear();
}

// The model's classes. Those without names are 0, 1, ..., or else the file's words in sorted order.
Names classes_for(const mlp_model* model, Column& labels, Names& summary) {
  Names names = class_names(mlp_model_schema(model));
  if (!names.empty()) return names;
  if (labels.is_text()) sort_words(labels);
  if (std::ssize(labels.words) == mlp_model_classes(model) && !parse_number(labels.words[0])) {
    summary.push_back("The model's classes have no names, and are taken to be " +
                      listed(labels.words));
    return labels.words;
  }
  for (Index at = 0; at < mlp_model_classes(model); ++at) names.push_back(std::to_string(at));
  return names;
}

Answers answers_for(const mlp_model* model, Columns& targets, const std::string& path,
                    Names& summary) {
  const mlp_schema* const schema = mlp_model_schema(model);
  const Index classes = mlp_model_classes(model);
  const Index outputs = mlp_model_outputs(model);
  Answers answers;
  answers.names = target_names(schema);
  if (classes > 0) {
    std::optional<Column> labels;
    if (targets.size() == 1) {
      index_among(targets[0], classes_for(model, targets[0], summary), path);
      labels = targets[0];
    } else if (std::ssize(targets) == classes) {
      labels = one_hot_labels(targets);
    }
    if (labels) return {std::move(*labels), classes, class_names(schema), {}, answers.names};
    answers.names = class_names(schema);  // a probability for each
  }
  if (std::ssize(targets) != outputs) {
    fail(MLP_ERROR_DATA, "the model has {}, but {} gives {}", counted(outputs, "output"), path,
         counted(std::ssize(targets), "target"));
  }
  // Targets that were named in another order still go to their own outputs.
  if (const std::vector<Index> order = match_names(answers.names, names_of(targets));
      !order.empty() && std::count(order.begin(), order.end(), -1) == 0) {
    targets = pick(targets, order);
  }
  for (Index output = 0; output < outputs; ++output) {
    if (targets[output].is_text() || !note_of(schema, label_note(output, true)).empty()) {
      index_among(targets[output],
                  {label_word(schema, output, false), label_word(schema, output, true)}, path);
    }
  }
  answers.values = targets;
  return answers;
}

// Spells a column's words as the model does. Returns those that it has not seen.
Names adopt_categories(Column& column, const Names& known) {
  Names unknown;
  const std::vector<Index> indices = match_words(column.words, known);
  for (std::size_t word = 0; word < indices.size(); ++word) {
    if (indices[word] >= 0) {
      column.words[word] = known[indices[word]];
    } else {
      unknown.push_back(shown(column.words[word]));
    }
  }
  sort_words(column);
  if (column.words.empty()) column.words = {known.front()};  // all gaps, and text nonetheless
  return unknown;
}

// Times since another date are other numbers altogether. Other units may only be spelled otherwise.
void check_units(const Columns& columns, const Names& trained, const std::string& path,
                 Names& summary) {
  std::set<std::string> noted;
  for (std::size_t at = 0; at < std::min(columns.size(), trained.size()); ++at) {
    const Column& column = columns[at];
    if (column.units.empty() || trained[at].empty() || column.units == trained[at]) continue;
    const std::string finding = fmt::format("{} has the units {} in {}, but had {} in training",
                                            column.name.substr(0, column.name.find('[')),
                                            shown(column.units), path, shown(trained[at]));
    if (column.units.find(" since ") != std::string::npos) fail(MLP_ERROR_DATA, "{}", finding);
    if (noted.insert(finding).second) summary.push_back("Check: " + finding);
  }
}

// The options for a file that is written as the training file was, where flags do not say
// otherwise.
SourceOptions options_for(const mlp_model* model, const StoredLayout& stored,
                          const Request& request, Purpose purpose) {
  SourceOptions options = source_options(request);
  options.expected_names = column_names(mlp_model_schema(model));
  options.keeps_empty_rows = purpose == Purpose::predict;
  options.usual = stored.dialect;
  options.wants_variables = options.wants_variables || !options.expected_names.empty();
  if (request.kept_dimensions.empty()) options.kept_dimensions = list_items(stored.kept_dimensions);
  options.usual_dimensions = list_items(stored.dimensions);
  return options;
}

}  // namespace

Data load_for(const mlp_model* model, const Request& given, Purpose purpose) {
  if (std::optional<Data> data = open_dataset(given)) return std::move(*data);
  const mlp_schema* const schema = mlp_model_schema(model);
  const StoredLayout stored(model);
  Request request = given;
  request.missing += "," + stored.missing;
  request.not_missing += "," + stored.not_missing;
  // A word such as NA marks no gap if the model has it as a class or a category.
  for (Index at = -1; at < mlp_schema_columns(schema); ++at) {
    for (const Gaps usual;
         const std::string& word : at < 0 ? class_names(schema) : category_names(schema, at)) {
      if (usual.has(word, false)) request.not_missing += "," + word;
    }
  }
  const Names names = column_names(schema);
  const auto source = open_source(request.data, options_for(model, stored, request, purpose));
  const Places places = locate(model, stored, *source, request, purpose);
  Positions derivatives = derivative_positions(*source, request);
  std::vector<DerivativeColumn> entries;
  if (purpose != Purpose::predict && derivatives.empty() && request.derivatives.empty()) {
    entries = locate_derivatives(stored, *source, places);
    for (const DerivativeColumn& entry : entries) derivatives.push_back(entry.position);
  }

  const auto target_kind = [&](Index count) {
    if (mlp_model_classes(model) > 0 && count == 1) return Use::words;
    return has_label_words(model) || count == 0 ? Use::either : Use::numbers;
  };
  const bool has_schema = mlp_schema_columns(schema) > 0;
  std::vector<Use> uses(source->width());
  for (Index at = 0; at < std::ssize(places.features); ++at) {
    const bool text = has_schema && mlp_schema_categories(schema, at) > 0;
    // A prediction must not depend on the other rows of its file, as rounding does.
    uses[places.features[at]] = {Use::feature, text ? Use::words : Use::numbers,
                                 purpose != Purpose::train || request.is_exact, at};
  }
  set_uses(places.targets, {Use::target, target_kind(std::ssize(places.targets))}, uses);
  set_uses(places.weight, {Use::auxiliary, Use::numbers}, uses);
  for (const Index position : derivatives) {
    if (uses[position].role != Use::skipped)
      fail(MLP_ERROR_ARGUMENT, "--derivative names {}, which has another use",
           source->column(position).title());
    uses[position] = {Use::auxiliary, Use::numbers};
  }

  prepare_for_labels(*source, request);
  Parts parts;
  {
    const Columns columns = source->read(uses);
    parts.features = pick(columns, places.features);
    parts.targets = pick(columns, places.targets);
    parts.weight = pick(columns, places.weight);
    parts.derivatives = pick(columns, derivatives);
  }
  Data data;
  data.rows_read = parts.features.front().rows() + source->rows_without_target;
  data.grid = source->grid;
  check_units(parts.features, stored.feature_units, source->path, data.summary);
  check_units(parts.targets, stored.target_units, source->path, data.summary);
  if (places.by_position && (!names.empty() || places.features[0] > 0)) {
    data.summary.push_back(fmt::format("Matched by position: {} {} of {} as {}",
                                       places.features.size() == 1 ? "column" : "columns",
                                       listed(list_items(position_list(places.features))),
                                       source->path,
                                       names.empty() ? "the features" : listed(names)));
  }
  for (const std::string& remark : source->remarks)
    data.summary.push_back(source->path + ": " + remark);
  if (purpose != Purpose::predict) {
    if (!request.labels.empty()) {
      const bool is_regression = std::string_view(mlp_model_option(model, "task")) == "regression";
      parts.targets = read_labels(
          request, *source, target_column_names(model, stored),
          is_regression ? Use::numbers : target_kind(mlp_model_classes(model) > 0 ? 1 : 0),
          data.rows_read);
    }
    const std::string& path = request.labels.empty() ? source->path : request.labels;
    read_derivative_array(request, parts);
    if (const Index dropped = drop_rows_without_target(parts, path) + source->rows_without_target;
        dropped > 0) {
      data.summary.push_back(fmt::format("Left out: {} of {} without a target",
                                         counted(dropped, "row"), source->path));
    }
    parts.answers = answers_for(model, parts.targets, path, data.summary);
    if (entries.empty()) entries = derivative_entries(request, parts);
    if (!parts.derivatives.empty()) data.summary.push_back(settle_derivatives(entries, parts));
  }

  const std::vector<Index> gaps = count_gaps(parts.features);
  Names filled;
  Names unfilled;
  for (Index at = 0; at < std::ssize(parts.features); ++at) {
    Column& column = parts.features[at];
    if (gaps[at] > 0) {
      (has_schema && mlp_schema_column_has_gaps(schema, at) == 1 ? filled : unfilled)
          .push_back(fmt::format("{} ({})", column.title(), gaps[at]));
    }
    if (uses[column.position].kind == Use::words) {
      if (const Names unknown = adopt_categories(column, category_names(schema, at));
          !unknown.empty()) {
        data.summary.push_back(
            fmt::format("Unknown to the model in {}: {}", column.title(), listed(unknown)));
      }
    }
    column.name = has_schema ? mlp_schema_column_name(schema, at) : "";
  }
  if (!filled.empty())
    data.summary.push_back("Gaps filled from the training rows: " + listed(filled));
  if (!unfilled.empty())
    data.summary.push_back("Gaps where the training file had none: " + listed(unfilled));
  assemble(std::move(parts), gaps, request, data);
  return data;
}

}  // namespace mlp::table
