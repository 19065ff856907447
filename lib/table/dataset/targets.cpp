#include "table/dataset/targets.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "table/fail.hpp"

namespace mlp::table {
namespace {

bool by_count(const std::pair<double, Index>& one, const std::pair<double, Index>& other) {
  return one.second < other.second;
}

bool is_whole(const std::pair<double, Index>& entry) {
  return entry.first == std::floor(entry.first);
}

bool is_nearly_constant(const Column& column) {
  // A rare event is a fair target, so two values get more leeway.
  const std::map<double, Index> counts = count_values(column, 1000);
  if (counts.empty()) return false;
  const Index commonest = std::max_element(counts.begin(), counts.end(), by_count)->second;
  return static_cast<double>(commonest) >=
         (counts.size() == 2 ? 0.995 : 0.95) * static_cast<double>(column.rows());
}

// 1 or 0 for a cell that pandas.get_dummies may have written, and otherwise NaN.
double indicator(const Column& column, Index row) {
  const double value = column[row];
  if (!column.is_text() || std::isnan(value)) return value == 0 || value == 1 ? value : NAN;
  const std::string word = lowered(column.words[static_cast<Index>(value)]);
  return word == "true" ? 1 : (word == "false" ? 0 : NAN);
}

// The first of the last features that encode one category together with `target`, if any do: no row
// has two of them on, and either each row has one or their names begin alike.
const Column* first_sibling(const Column& target, const Columns& features) {
  const std::string prefix = target.name.substr(0, target.name.find_last_of("_.") + 1);
  std::vector<bool> is_on(target.rows());
  const auto add = [&](const Column& column) {
    for (Index row = 0; row < target.rows(); ++row) {
      const double value = indicator(column, row);
      if (std::isnan(value) || (value == 1 && is_on[row])) return false;
      if (value == 1) is_on[row] = true;
    }
    return true;
  };
  if (target.rows() < kTellingRows || !add(target)) return nullptr;
  const Column* first = nullptr;
  for (auto column = features.rbegin(); column != features.rend() && add(*column); ++column) {
    if (std::find(is_on.begin(), is_on.end(), false) == is_on.end()) return &*column;
    if (!prefix.empty() && column->name.starts_with(prefix)) first = &*column;
  }
  return first;
}

// Unlike a class_id, whose values recur, or an index of prices.
bool is_an_id(const Column& column) {
  if (!is_named_like_id(column.name)) return false;
  const std::map<double, Index> counts = count_values(column, column.rows());
  return std::ssize(counts) * 10 >= column.rows() * 9 &&
         std::all_of(counts.begin(), counts.end(), is_whole);
}

Index characters(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
}

// Such as $1,200, 12%, 5 kg or a date.
bool begins_with_a_number(std::string_view word) {
  const std::size_t digit = word.find_first_of("0123456789");
  return digit <= 4 && std::none_of(word.begin(), word.begin() + digit, [](char byte) {
           return (byte | 32) >= 'a' && (byte | 32) <= 'z';
         });
}

// Whether a column of numbers holds classes rather than quantities.
bool holds_classes(const Column& column, const Request& request) {
  constexpr Index kMostClasses = 30'000;
  const std::map<double, Index> counts = count_values(column, kMostClasses);
  const Index distinct = std::ssize(counts);
  if (distinct > kMostClasses || !std::all_of(counts.begin(), counts.end(), is_whole)) return false;
  if (distinct > 2 && distinct * 2 > column.rows()) return false;
  if (distinct <= kFewValues &&
      std::max(-counts.begin()->first, counts.rbegin()->first) >= kLeastInexact) {
    fail(MLP_ERROR_ARGUMENT,
         "the target holds a few numbers that are too long to tell apart unless they are read as "
         "labels. Say what they are: --task classification or --task regression");
  }
  if (distinct <= kFewValues) return distinct >= 2;

  // Many classes are numbered without a hole, and are of like size.
  const double first = counts.begin()->first;
  const bool numbered = (first == 0 || first == 1) &&
                        counts.rbegin()->first == first + static_cast<double>(distinct - 1);
  const auto [rarest, commonest] = std::minmax_element(counts.begin(), counts.end(), by_count);
  if (!numbered) return false;
  const std::string name = lowered(column.name);
  if (name == "label" || name == "class") return true;
  if (rarest->second * 4 < commonest->second && request.labels.empty()) return false;
  if (rarest->second * 4 >= commonest->second && !request.labels.empty()) return true;
  fail(MLP_ERROR_ARGUMENT,
       "the target holds the whole numbers from {} to {}, which may be classes or quantities. Say "
       "which: --task classification or --task regression",
       first, counts.rbegin()->first);
}

std::string describe_classes(const Answers& answers) {
  std::string text = fmt::format("classification, {}: {}", counted(answers.classes, "class"),
                                 listed(answers.class_names));
  // A slip of the hand makes a class of its own.
  std::vector<Index> counts(answers.classes);
  for (Index row = 0; row < answers.labels.rows(); ++row)
    ++counts[static_cast<Index>(answers.labels[row])];
  Names lone;
  for (Index at = 0; at < answers.classes; ++at) {
    if (counts[at] == 1) lone.push_back(shown(answers.class_names[at]));
  }
  if (!lone.empty() && answers.labels.rows() >= 10 * answers.classes) {
    text += "\nCheck:    only one row has the label " + listed(lone);
  }
  return text;
}

std::string as_classes(Column& target, Answers& answers, const Request& request) {
  if (!target.is_text()) numbers_to_words(target);
  if (!target.has_words() && std::ssize(target.words) > std::max(kFewValues, target.rows() / 2)) {
    fail(MLP_ERROR_DATA,
         "the target has {} different numbers in {}: too many for classes. Use --task regression",
         target.words.size(), counted(target.rows(), "row"));
  }
  answers.class_names = target.words;
  answers.classes = std::ssize(target.words);
  answers.labels = target;
  return describe_classes(answers) +
         (request.task.empty() && answers.classes > 2 && parse_number(target.words[0])
              ? "\n          (--task regression takes them as quantities)"
              : "");
}

bool is_within_0_and_1(const Column& column, bool only_the_ends) {
  for (Index row = 0; row < column.rows(); ++row) {
    const double value = column[row];
    if (value < 0 || value > 1 || (only_the_ends && value != 0 && value != 1)) return false;
  }
  return !column.is_text();
}

// Each column says yes or no: with a number from 0 to 1, or with one of two words.
void as_switches(Parts& parts) {
  for (Index output = 0; output < std::ssize(parts.targets); ++output) {
    Column& target = parts.targets[output];
    if (is_within_0_and_1(target, false)) continue;
    if (!target.is_text()) numbers_to_words(target);
    if (target.words.size() != 2) {
      fail(MLP_ERROR_DATA,
           "several targets must all be numbers for a regression, or each have two values for "
           "multi-label classification; {} has {}: {}",
           target.title(), target.words.size(), listed(target.words));
    }
    parts.notes[label_note(output, false)] = target.words[0];
    parts.notes[label_note(output, true)] = target.words[1];
  }
}

}  // namespace

void check_default_target(const Column& target, const Columns& features, const Names& names,
                          const std::string& path) {
  const auto object = [&](const std::string& reason, const std::string& example) {
    fail(MLP_ERROR_ARGUMENT,
         "which column of {} is the target? The last, {}, would be taken, but {}. Name it, as in "
         "--target {}",
         path, target.title(), reason, shown(example));
  };
  const std::vector<Index> likely = named_like_targets(names);
  for (const Column& feature : features) {
    if (std::binary_search(likely.begin(), likely.end(), feature.position)) {
      const bool both = likely.back() == target.position;
      object(feature.title() + " is named like one",
             feature.name + (both ? "," + target.name : ""));
    }
  }
  if (const Column* sibling = first_sibling(target, features)) {
    object("it is one of several one-hot columns, and the others give it away",
           fmt::format("{}-{}", sibling->position + 1, target.position + 1));
  }
  if (!likely.empty() && likely.back() == target.position) return;
  if (is_an_id(target)) object("it looks like an id", features.back().reference());
  if (is_nearly_constant(target)) object("it is nearly constant", features.front().reference());
  const auto text = std::find_if(features.begin(), features.end(), std::mem_fn(&Column::is_text));
  if (!target.has_words() && text != features.end()) {
    object("it holds numbers while " + text->title() + " holds text", text->reference());
  }
}

void check_categories(const Column& column, const std::string& path) {
  if (!column.has_words()) return;
  const Names& words = column.words;
  const auto object = [&](const std::string& finding, const std::string& remedy) {
    fail(MLP_ERROR_DATA, "{}, {} {}. {}, or take them as categories with --categorical {}", path,
         column.title(), finding, remedy, shown(column.reference()));
  };
  const std::string ignore = " it out with --ignore " + shown(column.reference());
  const Index count = std::ssize(words);
  if (count > 12 &&
      std::count_if(words.begin(), words.end(), begins_with_a_number) * 10 >= count * 9) {
    object(
        fmt::format("has values such as {}, which are no plain numbers", shown(words[count / 2])),
        "Make them numbers, leave" + ignore);
  }
  if (count > std::max(kFewValues, column.rows() / 2)) {
    object(fmt::format("has {} different texts in {}", count, counted(column.rows(), "row")),
           "Leave" + ignore);
  }
  // Single letters and genotypes such as Aa differ by case on purpose.
  std::map<std::string, const std::string*> by_letters;
  for (const std::string& word : words) {
    const std::string letters = folded(word.substr(0, word.find_last_not_of('.') + 1));
    if (const auto [other, fresh] = by_letters.emplace(letters, &word);
        !fresh && characters(letters) > 2) {
      object(fmt::format("has both {} and {}", shown(*other->second), shown(word)),
             "Spell them alike");
    }
  }
}

void check_na(const Column& column, const Request& request) {
  const auto is_code = [](const std::string& word) {
    return word.size() == 2 && std::all_of(word.begin(), word.end(),
                                           [](char byte) { return byte >= 'A' && byte <= 'Z'; });
  };
  const Names missing = list_items(request.missing);
  if (column.has_na && std::all_of(column.words.begin(), column.words.end(), is_code) &&
      std::find(missing.begin(), missing.end(), "NA") == missing.end()) {
    fail(MLP_ERROR_ARGUMENT,
         "{} has NA among {}. Say whether it is one of them or a gap: --not-missing NA or "
         "--missing NA",
         column.title(), listed(column.words));
  }
}

std::string settle_answers(Parts& parts, const Request& request) {
  Columns& targets = parts.targets;
  Answers& answers = parts.answers;
  const std::string task = lowered(request.task);

  answers.names = names_of(targets);
  const bool any_text = std::any_of(targets.begin(), targets.end(), std::mem_fn(&Column::is_text));
  const auto says_yes_or_no = [](const Column& column) { return is_within_0_and_1(column, true); };

  const auto look_like_classes = [&] {
    return targets.size() == 1 ? holds_classes(targets[0], request)
                               : std::all_of(targets.begin(), targets.end(), says_yes_or_no);
  };
  const bool classifies = task.empty()
                              ? any_text || (!request.prefers_regression &&
                                             parts.derivatives.empty() && look_like_classes())
                              : task != "regression";
  if (!classifies) {
    answers.values = targets;
    return "regression";
  }
  if (task != "multilabel") {
    if (targets.size() == 1) return as_classes(targets[0], answers, request);
    if (auto labels = one_hot_labels(targets)) {
      answers.labels = std::move(*labels);
      answers.classes = std::ssize(targets);
      answers.class_names = std::exchange(answers.names, {});
      for (Index at = std::ssize(answers.class_names); at < answers.classes; ++at) {
        answers.class_names.push_back(std::to_string(at));
      }
      return "one-hot; " + describe_classes(answers);
    }
  }
  as_switches(parts);
  answers.values = targets;
  parts.notes[kTaskNote] = task == "multiclass" ? task : "multilabel";
  return task == "multiclass" ? "classification, with a probability for each class"
                              : "multi-label classification";
}

}  // namespace mlp::table
