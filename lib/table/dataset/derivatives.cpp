#include "table/dataset/derivatives.hpp"

#include <algorithm>
#include <set>

#include "table/fail.hpp"

namespace mlp::table {
namespace {

// The place among `columns` of the one with this name or number, or -1.
Index place_of(std::string_view item, const Columns& columns) {
  const std::string name(trimmed(item));
  if (const Index named = match_names({name}, names_of(columns))[0]; named >= 0) return named;
  const auto found = std::find_if(columns.begin(), columns.end(), [&](const Column& column) {
    return std::to_string(column.position + 1) == name;
  });
  return found == columns.end() ? -1 : found - columns.begin();
}

std::string references(const Columns& columns) {
  Names names;
  for (const Column& column : columns) names.push_back(column.reference());
  return listed(names);
}

void need_regression(const Parts& parts) {
  if (parts.answers.values.empty() || parts.notes.contains(kTaskNote))
    fail(MLP_ERROR_ARGUMENT, "derivatives need targets that are quantities, for a regression");
}

}  // namespace

// Names may have = and / of their own, so each place of those is tried.
Positions derivative_positions(const Source& source, const Request& request) {
  if (!request.derivatives.empty() && !request.derivative_columns.empty())
    fail(MLP_ERROR_ARGUMENT, "give either --derivatives or --derivative, not both");
  Positions positions;
  for (const std::string& text : request.derivative_columns) {
    Positions found;
    for (auto at = text.find('='); at != text.npos && found.size() != 1;
         at = text.find('=', at + 1))
      found = source.expand(std::string(trimmed(text.substr(0, at))));
    if (found.size() != 1) {
      fail(MLP_ERROR_ARGUMENT,
           "--derivative takes COL=OUTPUT/INPUT, and {} does not begin with one column of {}",
           shown(text), source.path);
    }
    positions.push_back(found[0]);
  }
  return positions;
}

std::vector<DerivativeColumn> derivative_entries(const Request& request, const Parts& parts) {
  std::vector<DerivativeColumn> entries;
  std::set<std::pair<Index, Index>> taken;
  for (const std::string_view text : request.derivative_columns) {
    need_regression(parts);
    const Column& column = parts.derivatives[entries.size()];
    DerivativeColumn entry{column.position, -1, -1, column.name};
    for (auto equals = text.find('='); equals != text.npos; equals = text.find('=', equals + 1)) {
      for (auto slash = text.find('/', equals); slash != text.npos;
           slash = text.find('/', slash + 1)) {
        const Index output =
            place_of(text.substr(equals + 1, slash - equals - 1), parts.answers.values);
        const Index input = place_of(text.substr(slash + 1), parts.features);
        if (output >= 0 && input >= 0) entry = {column.position, output, input, column.name};
      }
    }
    if (entry.output < 0) {
      fail(MLP_ERROR_ARGUMENT,
           "--derivative {}: after the = must come a target ({}), a / and a feature ({})",
           shown(text), references(parts.answers.values), references(parts.features));
    }
    if (!taken.emplace(entry.output, entry.input).second)
      fail(MLP_ERROR_ARGUMENT, "--derivative {}: another column holds that derivative already",
           shown(text));
    entries.push_back(entry);
  }
  return entries;
}

void read_derivative_array(const Request& request, Parts& parts) {
  if (request.derivatives.empty()) return;
  SourceOptions options;
  options.allow_external = request.allow_external;
  const auto source = open_source(request.derivatives, options);
  const std::vector<Index> shape{parts.features[0].rows(), std::ssize(parts.targets),
                                 std::ssize(parts.features)};
  if (source->shape != shape) {
    fail(MLP_ERROR_DATA,
         "the derivatives must be an array of rows x outputs x inputs, here {}, but {} is {}",
         shape_text(shape), source->path,
         source->shape.empty() ? "a table; --derivative names columns of the data's table"
                               : shape_text(source->shape));
  }
  parts.derivatives =
      source->read(std::vector<Use>(source->width(), {Use::auxiliary, Use::numbers}));
}

std::string settle_derivatives(const std::vector<DerivativeColumn>& entries, Parts& parts) {
  need_regression(parts);
  const Index inputs = std::ssize(parts.features);
  const Index width = std::ssize(parts.answers.values) * inputs;
  const Index rows = parts.features[0].rows();
  Columns& columns = parts.derivatives;
  if (!entries.empty()) {
    Column all;
    all.matrix = computed_matrix(*columns[0].matrix, rows, width, [&](Index row, double* to) {
      for (std::size_t at = 0; at < entries.size(); ++at)
        to[entries[at].output * inputs + entries[at].input] = columns[at][row];
    });
    for (columns.clear(); all.index < width; ++all.index) columns.push_back(all);
  }
  if (std::ssize(columns) != width)
    fail(MLP_ERROR_DATA, "the derivatives include some by an empty column. Leave it out of both");
  const std::vector<Index> gaps = count_gaps(columns);
  Index known = 0;
  for (Index at = 0; at < width; ++at) {
    known += rows - gaps[at];
    if (const Column& input = parts.features[at % inputs]; input.is_text() && gaps[at] < rows) {
      fail(MLP_ERROR_DATA,
           "there is a derivative by {}, which is categorical. Those must be left unknown, as NaN",
           input.title());
    }
  }
  return fmt::format("Derivatives: {} known, of {}", known,
                     shape_text({rows, width / inputs, inputs}));
}

}  // namespace mlp::table
