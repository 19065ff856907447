#include "table/text/cell_reader.hpp"

#include <algorithm>

#include "table/fail.hpp"

namespace mlp::table {
namespace {

constexpr std::size_t kMostSpellings = 1024;
// Rounding may cost a value this share of its column's range: 1e9 +/- 1 stays double, 5.1 need not.
constexpr double kRoundingShare = 0x1p-18;
// Large values stay exact whatever the range, since one stray 0 can make that look wide.
constexpr double kLargestRounded = 1e6;

}  // namespace

CellReader::CellReader(const std::string& path, const Gaps& gaps, Column column, Use use,
                       Use::Kind seems, char mark)
    : mark_(mark),
      details_(std::make_unique<Details>(Details{path, gaps, std::move(column), use, seems})) {
  set_kind(use.kind == Use::either ? seems : use.kind);
}

void CellReader::set_kind(Use::Kind kind) {
  Details& it = *details_;
  it.kind = kind;
  const bool keeps_spellings =
      it.use.role == Use::target && it.column.spellings.size() < kMostSpellings;
  plain_ = kind == Use::numbers && it.gaps.numbers().empty() && !keeps_spellings;
}

std::string CellReader::place(Index line) const {
  const Column& column = details_->column;
  return fmt::format("{}, line {}, column {}{}", details_->path, line, column.position + 1,
                     column.name.empty() ? "" : " (" + shown(column.name) + ")");
}

void CellReader::refuse_word(std::string_view cell, Index line) const {
  const Details& it = *details_;
  std::string advice = "If it marks a gap, add --missing " + shown(cell);
  if (it.use.kind == Use::either) {
    advice += "; if the column holds categories, --categorical " + shown(it.column.reference());
  }
  if (it.seems == Use::words && it.use.kind == Use::numbers) {
    advice = "The column holds text, but the model or the task needs numbers";
  } else if (!composed(cell)) {
    advice = "It is not UTF-8 either: name the file's encoding with --encoding";
  } else if (parse_number(cell)) {
    advice = fmt::format("The decimal mark is '{}' elsewhere, or by --decimal", mark_);
  }
  fail(MLP_ERROR_DATA, "{}: {} is not a finite number. {}", place(line), shown(cell), advice);
}

double CellReader::read_any(std::string_view cell, Index line) {
  Details& it = *details_;
  if (it.gaps.has(cell, it.kind == Use::numbers)) {
    it.column.has_na = it.column.has_na || cell == "NA";
    return NAN;
  }
  if (it.kind == Use::either) set_kind(parse_number(cell) ? Use::numbers : Use::words);
  return it.kind == Use::numbers ? read_number(cell, line) : read_word(cell, line);
}

double CellReader::read_number(std::string_view cell, Index line) {
  Details& it = *details_;
  if (mark_ == 0) mark_ = evident_mark(cell);
  const std::optional<double> value = parse_number(cell, mark_ == 0 ? '.' : mark_);
  if (!value) refuse_word(cell, line);
  if (mark_ == 0 && cell.find_first_of(".,") != std::string_view::npos) {
    fail(MLP_ERROR_ARGUMENT,
         "{}: {} may have decimals or thousands. Say which is the decimal mark: --decimal point or "
         "--decimal comma",
         place(line), shown(cell));
  }
  const std::vector<double>& gaps = it.gaps.numbers();
  if (std::find(gaps.begin(), gaps.end(), *value) != gaps.end()) return NAN;
  if (it.use.role == Use::target && it.column.spellings.size() < kMostSpellings) {
    it.column.spellings.try_emplace(*value, cell);
    set_kind(Use::numbers);
  }
  has_decimals_ = true;
  return *value;
}

double CellReader::read_word(std::string_view cell, Index line) {
  Details& it = *details_;
  const Index index = it.dictionary.index_of(cell);
  if (index == std::ssize(it.counts)) {
    checked_word(cell, place(line));
    if (index == MLP_MAX_CATEGORIES) {
      fail(MLP_ERROR_LIMIT, "{}: more than the limit of {} categories; --ignore {} leaves them out",
           place(line), index, shown(it.column.reference()));
    }
    it.counts.push_back(0);
    it.first_lines.push_back(line);
  }
  ++it.counts[index];
  return static_cast<double>(index);
}

void CellReader::round(double* values, Index count, Index stride) {
  if (!has_decimals_ || details_->use.exact) return;
  double lowest = details_->lowest;
  double highest = details_->highest;
  for (Index at = 0; at < count * stride; at += stride) {
    lowest = std::min(lowest, values[at]);
    highest = std::max(highest, values[at]);
  }
  details_->lowest = lowest;
  details_->highest = highest;
  const double tolerance = (highest - lowest) * kRoundingShare;
  for (Index at = 0; at < count * stride; at += stride) {
    // Tiny values stay exact too, since a logarithm tells them apart.
    const double size = std::abs(values[at]);
    if (!(size >= std::numeric_limits<float>::min() && size < kLargestRounded)) continue;
    const double rounded = static_cast<float>(values[at]);
    if (std::abs(rounded - values[at]) <= tolerance) values[at] = rounded;
  }
}

Column CellReader::finish() && {
  Details& it = *details_;
  it.column.words = it.dictionary.words();
  if (it.use.kind != Use::either) return std::move(it.column);
  // A column that began with words may turn out to be one of numbers.
  Index more_numbers = 0;
  Index more_distinct_numbers = 0;
  Index first_word = -1;
  for (Index word = 0; word < std::ssize(it.counts); ++word) {
    const bool is_number = parse_number(it.column.words[word]).has_value();
    more_numbers += is_number ? it.counts[word] : -it.counts[word];
    more_distinct_numbers += is_number ? 1 : -1;
    if (!is_number && first_word < 0) first_word = word;
  }
  if (first_word >= 0 && (more_numbers >= 0 || more_distinct_numbers > 0)) {
    refuse_word(it.column.words[first_word], it.first_lines[first_word]);
  }
  return std::move(it.column);
}

}  // namespace mlp::table
