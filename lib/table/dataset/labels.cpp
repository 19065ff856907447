#include "table/dataset/labels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "table/dataset/assembly.hpp"
#include "table/fail.hpp"

namespace mlp::table {
namespace {

struct IdColumns {
  Index in_data;
  Index in_labels;
  bool have_one_name;
};

// A first column may identify the rows under any name, such as "file".
void keep_ids(Source& source, const std::vector<Index>& except) {
  for (Index position = 0; position < std::ssize(source.names); ++position) {
    if ((position == 0 || source.is_named_like_id(position)) &&
        std::find(except.begin(), except.end(), position) == except.end()) {
      source.ids[position] = {};
    }
  }
}

// Ids of the same name, or else the leading id of each file.
std::optional<IdColumns> shared_ids(const Source& data, const Source& labels) {
  for (const auto& [position, cells] : labels.ids) {
    const std::string& name = labels.names[position];
    const Index in_data = match_names({name}, data.names)[0];
    if (!is_unnamed(name) && data.ids.contains(in_data)) return IdColumns{in_data, position, true};
  }
  const auto leads = [](const Source& source) {
    return source.ids.contains(0) && source.is_named_like_id(0);
  };
  return leads(data) && leads(labels) ? std::optional(IdColumns{0, 0, false}) : std::nullopt;
}

// 7, 007 and 7.0 are one id, unless it is too long for a double.
Names keys_of(Names ids) {
  for (std::string& id : ids) {
    const double number = parse_number(id, '.').value_or(NAN);
    if (number == std::floor(number) && std::abs(number) < kLeastInexact)
      id = fmt::format("{}", number);
  }
  return ids;
}

// The row of `labels` for each row of `data`; none if they are in the same order.
std::vector<Index> join(const Source& data, const Source& labels, const IdColumns& ids) {
  const Names wanted = keys_of(data.ids.at(ids.in_data));
  const Names keys = keys_of(labels.ids.at(ids.in_labels));
  if (wanted == keys) return {};
  const auto refuse = [&](const std::string& finding) {
    const Column column = data.column(ids.in_data);
    fail(MLP_ERROR_DATA, "{} does not match {} by {}: {}. To pair the rows in order, --ignore {}",
         labels.path, data.path, column.title(), finding, column.position + 1);
  };
  if (!ids.have_one_name) {
    // Either file may have been numbered afresh, so equal numbers need not mean the same row.
    if (data.profiles[0].counts_up && labels.profiles[0].counts_up) return {};
    refuse("the ids differ, and only ids of the same name are joined");
  }
  std::unordered_map<std::string_view, Index> rows;
  for (const std::string& key : keys) {
    if (!rows.emplace(key, std::ssize(rows)).second) refuse("it has " + shown(key) + " twice");
  }
  std::vector<Index> order;
  for (const std::string& key : wanted) {
    if (!rows.contains(key)) refuse("it lacks " + shown(key));
    order.push_back(rows[key]);
  }
  return order;
}

}  // namespace

void prepare_for_labels(Source& data, const Request& request) {
  if (!request.labels.empty() && !data.grid)
    keep_ids(data, data.select(request.ignore, "--ignore"));
}

Columns read_labels(const Request& request, const Source& data, const Names& names, Use::Kind kind,
                    Index rows) {
  // How the data's file is laid out says nothing of this one.
  if (data.grid)
    fail(MLP_ERROR_ARGUMENT, "the targets of variables are variables too: name them with --target");
  SourceOptions options;
  options.format = {.encoding = request.format.encoding,
                    .decimal = request.format.decimal,
                    .header = request.format.header,
                    .comments = request.format.comments};
  options.gaps = {request.missing, request.not_missing};
  options.allow_external = request.allow_external;
  options.expected_names = names;
  options.expected_rows = rows;
  const auto source = open_source(request.labels, options);
  std::vector<Index> positions = match_names(names, source->names);
  if (!request.target.empty()) {
    positions = source->select(request.target, "--target");
  } else if (positions.empty() || std::count(positions.begin(), positions.end(), -1) > 0) {
    const bool has_id = source->width() > 1 && source->is_named_like_id(0);
    positions.resize(source->width() - (has_id ? 1 : 0));
    std::iota(positions.begin(), positions.end(), has_id ? 1 : 0);
  }
  if (kind == Use::words && positions.size() > 1) kind = Use::either;
  std::vector<Use> uses(source->width());
  for (const Index position : positions) uses[position] = {Use::target, kind};
  keep_ids(*source, positions);
  Columns columns = pick(source->read(uses), positions);
  if (const auto ids = shared_ids(data, *source)) {
    if (const std::vector<Index> order = join(data, *source, *ids); !order.empty()) {
      for (Column& column : columns)
        recompute(column, std::ssize(order), [&](Index row) { return column[order[row]]; });
    }
  }
  if (const Index found = columns.front().rows(); found != rows) {
    const bool may_have_header =
        found == rows + 1 && source->names.empty() && source->shape.empty();
    fail(MLP_ERROR_DATA, "{} has {}, but {} has {}{}", request.data, counted(rows, "row"),
         source->path, found,
         !may_have_header ? ""
         : data.names.empty() && data.shape.empty()
             ? ". If its first line is a header, delete that"
             : ". If its first line is a header, add --header yes");
  }
  return columns;
}

}  // namespace mlp::table
