#include "table/dataset/locate.hpp"

#include <algorithm>
#include <numeric>

#include "table/dataset/ranges.hpp"
#include "table/fail.hpp"

namespace mlp::table {
namespace {

Positions without(Positions positions, Positions unwanted) {
  std::sort(unwanted.begin(), unwanted.end());
  std::erase_if(positions, [&](Index position) {
    return std::binary_search(unwanted.begin(), unwanted.end(), position);
  });
  return positions;
}

Positions first_positions(Index count) {
  Positions positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

Positions by_name(const Names& wanted, const Source& source, std::string_view what) {
  Positions positions = source.find(wanted);
  Names absent;
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    if (positions[at] < 0) absent.push_back(shown(wanted[at]));
  }
  if (!absent.empty()) {
    fail(MLP_ERROR_DATA, "{} lacks the model's {}{} {}; it has {}", source.path, what,
         absent.size() == 1 ? "" : "s", listed(absent), listed(source.names));
  }
  return positions;
}

// Where `wanted` are in a file that has only the `kept` columns, which are sorted, from `first` on.
Positions among(const Positions& wanted, const Positions& kept, Index first) {
  Positions positions;
  for (const Index position : wanted) {
    positions.push_back(first +
                        (std::lower_bound(kept.begin(), kept.end(), position) - kept.begin()));
  }
  return positions;
}

// Whether the model's numeric features would all be numbers if they were at `positions`.
bool suit_the_features(const mlp_model* model, const Source& source, const Positions& positions) {
  for (Index at = 0; at < std::ssize(positions); ++at) {
    if (source.profiles[positions[at]].text &&
        mlp_schema_categories(mlp_model_schema(model), at) <= 0)
      return false;
  }
  return true;
}

enum class Numbering : char { no, perhaps, surely };

// Whether the first column is an index, such as pandas writes, rather than the first feature.
Numbering numbering_of(const StoredLayout& stored, const Source& source) {
  const ColumnProfile& first = source.profiles[0];
  const std::string& trained = stored.first_feature;
  if (!first.whole_numbers || !first.all_different || trained == pattern_of(first))
    return Numbering::no;
  if (!source.names.empty()) return source.is_named_like_id(0) ? Numbering::surely : Numbering::no;
  if (first.counts_up && source.profiled_rows >= kTellingRows) return Numbering::surely;
  return first.counts_up || trained.empty() ? Numbering::perhaps : Numbering::no;
}

// The training file's layouts that fit the columns from `first` on and what `given` settles: whole,
// without its targets, or without the columns left out.
std::vector<Places> fitting_layouts(const StoredLayout& stored, Index first, Index width,
                                    const Positions& ignored, bool wants_targets,
                                    const Places& given) {
  const Positions all = first_positions(stored.width);
  const Positions untargeted = without(all, stored.targets);
  const Positions used = without(all, without(untargeted, stored.features));
  std::vector<Places> fitting;
  for (const Positions* kept : {&all, &untargeted, &used}) {
    const bool has_targets = kept != &untargeted;
    if (kept->empty() || first + std::ssize(*kept) != width || (wants_targets && !has_targets))
      continue;
    const Places found{among(stored.features, *kept, first),
                       has_targets ? among(stored.targets, *kept, first) : Positions(),
                       {}};
    if ((given.features.empty() || given.features == found.features) &&
        (given.targets.empty() || given.targets == found.targets) &&
        without(found.features, ignored) == found.features &&
        (fitting.empty() || fitting[0].features != found.features)) {
      fitting.push_back(found);
    }
  }
  return fitting;
}

// Tries the training file's layouts, also behind an index.
bool by_stored_layout(const mlp_model* model, const StoredLayout& stored, const Source& source,
                      const Positions& ignored, bool wants_targets, Places& places) {
  const Names classes = class_names(mlp_model_schema(model));
  const bool has_words = !classes.empty() && !parse_number(classes[0]);
  const auto is_unsuitable = [&](const Places& found) {
    return !suit_the_features(model, source, found.features) ||
           (has_words && found.targets.size() == 1 && !source.profiles[found.targets[0]].text &&
            !source.profiles[found.targets[0]].only_gaps);
  };
  const auto from = [&](Index first) {
    return fitting_layouts(stored, first, source.width(), ignored, wants_targets, places);
  };
  std::vector<Places> fitting = from(0);
  const Numbering numbering = numbering_of(stored, source);
  if (numbering == Numbering::surely ||
      (numbering == Numbering::perhaps && source.profiled_rows > 2)) {
    for (const Places& shifted : from(1)) {
      if (is_unsuitable(shifted)) continue;
      std::erase_if(fitting, [&](const Places& found) {
        return found.features == shifted.features ||
               (numbering == Numbering::surely && found.features[0] == 0);
      });
      fitting.push_back(shifted);
    }
  }
  if (fitting.size() > 1) std::erase_if(fitting, is_unsuitable);
  if (fitting.size() > 1) {
    fail(MLP_ERROR_ARGUMENT,
         "{} has no names to go by, and its columns fit the training file's in two ways. "
         "Say which columns are the features: --features {} or --features {}",
         source.path, position_list(fitting[0].features), position_list(fitting[1].features));
  }
  if (fitting.empty()) return false;
  places.features = fitting[0].features;
  places.targets = fitting[0].targets;
  return true;
}

// The targets of a file that holds the model's features and then, it seems, its targets.
Positions guess_targets(const Source& source, const Positions& columns, Index count) {
  Positions named = named_like_targets(source.names);
  if (std::ssize(named) == count && without(named, columns).empty()) return named;
  if (source.profiles[columns.back()].constant && !source.profiles[columns.back()].text) {
    fail(MLP_ERROR_ARGUMENT,
         "{} has {} more than the model takes, and the last looks too constant for a target. Name "
         "the target, as in --target 1",
         source.path, counted(count, "column"));
  }
  return {columns.end() - count, columns.end()};
}

// Fills in what `places` lacks, without names.
void by_position(const mlp_model* model, const StoredLayout& stored, const Source& source,
                 const Positions& ignored, bool wants_targets, Places& places) {
  if (by_stored_layout(model, stored, source, ignored, wants_targets, places)) return;
  const Index features = column_count(model);
  Positions columns = first_positions(source.width());
  const Index classes = mlp_model_classes(model);
  const Index targets =
      std::max(std::ssize(stored.targets), classes > 0 ? 1 : mlp_model_outputs(model));
  columns = without(without(without(columns, ignored), places.targets), places.weight);
  if (!places.features.empty()) {
    columns = without(columns, places.features);
    if (places.targets.empty() && std::ssize(columns) == targets) places.targets = columns;
    return;
  }
  if (std::ssize(columns) > features && numbering_of(stored, source) == Numbering::surely)
    std::erase(columns, 0);
  while (std::ssize(columns) > features && source.is_named_like_id(columns.front()))
    columns.erase(columns.begin());
  if (places.targets.empty() && std::ssize(columns) == features + targets) {
    places.targets = guess_targets(source, columns, targets);
    columns = without(columns, places.targets);
  }
  if (std::ssize(columns) != features) {
    fail(MLP_ERROR_DATA, "the model takes {}, but {} has {}{}", counted(features, "feature"),
         source.path, counted(std::ssize(columns), "column"),
         std::ssize(columns) > features ? ". Choose them with --features or --ignore" : "");
  }
  places.features = columns;
}

// A model's columns are fixed, so a flag that would change them is refused, not passed over.
void check_flags_fit(const mlp_model* model, const Source& source, const Request& request,
                     Purpose purpose, const Places& places) {
  const auto refuse = [&](const char* flag, const Positions& columns, const char* reason) {
    if (columns.empty()) return;
    fail(MLP_ERROR_ARGUMENT, "{} cannot change the columns of a model that exists: {} {}", flag,
         source.column(columns.front()).title(), reason);
  };
  const Positions ignored = source.select(request.ignore, "--ignore");
  for (const Positions* used : {&places.features, &places.targets, &places.weight})
    refuse("--ignore", without(*used, without(*used, ignored)), "is one that it uses");
  if (purpose != Purpose::train) return;
  if (const Positions given = source.select(request.features, "--features"); !given.empty()) {
    refuse("--features", without(places.features, given), "is one that it uses");
    refuse("--features", without(without(without(given, ignored), places.features), places.targets),
           "is not among them");
  }
  const mlp_schema* const schema = mlp_model_schema(model);
  Positions numbers;
  for (Index at = 0; at < std::ssize(places.features); ++at) {
    if (mlp_schema_columns(schema) == 0 || mlp_schema_categories(schema, at) == 0)
      numbers.push_back(places.features[at]);
  }
  refuse("--categorical",
         without(numbers, without(numbers, source.select(request.categorical, "--categorical"))),
         "is a number to it");
}

}  // namespace

Names target_column_names(const mlp_model* model, const StoredLayout& stored) {
  const mlp_schema* const schema = mlp_model_schema(model);
  const Names names = target_names(schema);
  // One-hot columns gave the classes their names.
  const bool one_hot = names.empty() && !column_names(schema).empty() &&
                       (stored.targets.size() > 1 || !stored.dimensions.empty());
  return one_hot ? class_names(schema) : names;
}

Places locate(const mlp_model* model, const StoredLayout& stored, const Source& source,
              const Request& request, Purpose purpose) {
  const mlp_schema* const schema = mlp_model_schema(model);
  const bool wants_targets = purpose != Purpose::predict && request.labels.empty();
  const Positions ignored = source.select(request.ignore, "--ignore");
  Places places;
  places.features = without(source.select(request.features, "--features"), ignored);
  if (request.labels.empty()) places.targets = source.select(request.target, "--target");
  if (purpose == Purpose::train) {
    places.weight = source.select(request.weight, "--weight");
    const std::string& name = stored.weight_name;
    if (places.weight.empty() && !name.empty() && !source.names.empty()) {
      places.weight = by_name({name}, source, "weight column");
    } else if (places.weight.empty() && stored.width == source.width()) {
      places.weight = stored.weight;
    }
  }

  const Names names = column_names(schema);
  const Positions found = source.find(names);
  const Index absent = std::count(found.begin(), found.end(), -1);
  const bool has_names = !names.empty() && !source.names.empty() &&
                         !(source.names_in_doubt && absent == std::ssize(names));
  // --features stands in for names that differ; those that are all there need no help.
  if (has_names && (places.features.empty() || absent == 0))
    places.features = by_name(names, source, "column");
  if (!places.features.empty() && std::ssize(places.features) != column_count(model)) {
    fail(MLP_ERROR_ARGUMENT, "--features names {}, but the model takes {}",
         counted(std::ssize(places.features), "column"), column_count(model));
  }
  if (const Names targets = target_column_names(model, stored);
      wants_targets && places.targets.empty() && has_names && !targets.empty()) {
    places.targets = by_name(targets, source, "target");
  }
  places.by_position = places.features.empty();
  if (!source.grid && (places.features.empty() || (wants_targets && places.targets.empty())))
    by_position(model, stored, source, ignored, wants_targets, places);
  if (places.features.empty()) fail(MLP_ERROR_ARGUMENT, "--ignore leaves none of --features");
  if (places.by_position) check_ranges(model, source, places.features);
  if (!wants_targets) places.targets.clear();
  if (wants_targets && places.targets.empty()) {
    fail(MLP_ERROR_ARGUMENT, "{} has no target for the model: name one with --target or --labels",
         source.path);
  }
  if (const Positions own = without(places.targets, places.features);
      own.size() != places.targets.size()) {
    fail(MLP_ERROR_ARGUMENT, "{} is one of the model's features, not its target",
         source.column(without(places.targets, own).front()).title());
  }
  check_flags_fit(model, source, request, purpose, places);
  return places;
}

std::vector<DerivativeColumn> locate_derivatives(const StoredLayout& stored, const Source& source,
                                                 const Places& places) {
  const bool is_laid_out_alike =
      source.width() == stored.width && places.features == stored.features;
  std::vector<DerivativeColumn> found;
  for (DerivativeColumn column : stored.derivatives) {
    if (!column.name.empty() && !source.names.empty()) {
      column.position = source.find({column.name})[0];
    } else if (!is_laid_out_alike) {
      continue;
    }
    if (column.position >= 0 && column.position < source.width()) found.push_back(column);
  }
  return found;
}

}  // namespace mlp::table
