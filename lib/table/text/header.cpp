#include "table/text/header.hpp"

#include <algorithm>
#include <set>

#include "table/fail.hpp"

namespace mlp::table {
namespace {

enum class Verdict : char { data, doubt, names };

// What programs write where a number is infinite, or too wide for Fortran's format.
bool is_failed_number(std::string_view cell) {
  const std::string word = lowered(cell.substr(cell.find_first_of("+-") == 0 ? 1 : 0));
  return word == "inf" || word == "infinity" || word.starts_with("**");
}

bool is_rule(const SampleRow& row) {
  const std::string text = joined(row.cells, "");
  return std::ssize(text) > row.size() && table::is_rule(text) && text.find('*') == text.npos;
}

// Whether the numbers only rise or only fall and, if `evenly`, in equal steps.
bool form_a_scale(const std::vector<double>& numbers, bool evenly) {
  for (std::size_t at = 1; at < numbers.size(); ++at) {
    const double ratio = (numbers[at] - numbers[at - 1]) / (numbers[1] - numbers[0]);
    if (!(ratio > 0) || (evenly && std::abs(ratio - 1) > 1e-6)) return false;
  }
  return numbers.size() >= 3;
}

std::vector<double> numbers_in(const SampleRow& row) {
  std::vector<double> numbers;
  for (Index field = 0; field < row.size(); ++field) {
    if (row.holds[field] == Holds::number) numbers.push_back(row.number(field));
  }
  return numbers;
}

class HeaderFinder {
 public:
  HeaderFinder(const Sample& sample, bool is_promised)
      : sample_(sample),
        is_promised_(is_promised),
        full_(sample.full_rows()),
        numeric_(sample.fields) {
    // The later half is past any titles.
    for (const SampleRow* row : std::span(full_).subspan(full_.size() / 2)) {
      width = std::max(width, row->extent);
      for (Index field = 0; field < sample.fields; ++field) {
        const Holds holds = row->holds[field];
        numeric_[field] += holds == Holds::number ? 2 : (holds == Holds::word ? -1 : 0);
      }
    }
    has_numbers_ = *std::max_element(numeric_.begin(), numeric_.end()) > 0;
  }

  // The row above the data that has the expected names, or else the most names over numbers.
  [[nodiscard]] const SampleRow* row_of_names(const Names& expected) const {
    const SampleRow* best = nullptr;
    std::size_t most = 0;
    for (const SampleRow& row : sample_.rows) {
      if (row.marked || !is_substantial(row) || is_rule(row)) continue;
      if (has_expected_names(row.cells, expected)) return &row;
      const bool has_words = has_words_over_numbers(row);
      if (!has_words && row.size() == sample_.fields) break;
      // Between spaces a title can pass for names; elsewhere a second such row holds units.
      const std::set names(row.cells.begin(), row.cells.end());
      const std::size_t count = row.extent > sample_.fields ? 1 : names.size();
      if (has_words && !names.contains("=") && count + (sample_.delimiter == ' ' ? 1 : 0) > most) {
        best = &row;
        most = count;
      }
    }
    return best;
  }

  // A row that may be data, even damaged data, is no title.
  [[nodiscard]] bool is_title(const SampleRow& row) const {
    const bool full = row.size() == sample_.fields;
    if (is_rule(row) || (row.marked && (!full || has_words_over_numbers(row) ||
                                        (width == 1 && !full_.back()->marked))))
      return true;
    if (sample_.delimiter == ' ' && has_words_over_numbers(row))
      return !full || std::count(row.cells.begin(), row.cells.end(), "=") > 0;
    if (full) return row.extent == 1 && width > 1 && row.holds[0] == Holds::word && !recurs(row, 0);
    return !is_substantial(row) && row.count(Holds::word) > row.count(Holds::number);
  }

  // pandas names an array's columns 0, 1, 2, and spectra have wavelengths for names.
  [[nodiscard]] Verdict judge_numbers(const SampleRow& row) const {
    const std::vector<double> numbers = numbers_in(row);
    if (numbers.size() < 2 || full_.size() < 2) return Verdict::data;
    const bool has_many_rows = full_.size() > 10;
    bool counts = true;
    std::size_t unlike = 0;  // columns in which the rows below have nothing like the number
    for (Index field = 0, seen = 0; field < std::min(row.size(), sample_.fields); ++field) {
      if (row.holds[field] != Holds::number) continue;
      counts = counts && row.cells[field] == std::to_string(seen);
      const double number = numbers[seen++];
      double low = NAN;
      double high = NAN;
      bool is_only_integer = is_integer(row.cells[field]);
      for (const SampleRow* other : full_) {
        if (other == &row) continue;
        low = std::fmin(low, other->number(field));
        high = std::fmax(high, other->number(field));
        is_only_integer = is_only_integer && !is_integer(other->cells[field]);
      }
      const bool is_far = number > (counts ? high : 2 * high - low) || number < 2 * low - high;
      unlike += is_only_integer || (is_far && full_.size() > 4) ? 1 : 0;
    }
    if (counts && (numbers.size() >= 10 || heads_an_index(row))) return Verdict::names;
    if (counts && unlike > 0) {
      // A table of a function may well begin with 0,1: its first column goes on from there.
      std::vector<double> first_column;
      for (const SampleRow* other : full_) first_column.push_back(other->number(0));
      const bool is_weak = form_a_scale(first_column, false) || (!has_many_rows && unlike < 3);
      return is_weak ? Verdict::doubt : Verdict::names;
    }
    // A few numbers are often in order by chance, but seldom in equal steps.
    const auto is_scale = [&](auto* it) {
      return form_a_scale(numbers_in(*it), numbers.size() < 8);
    };
    const bool stands_out =
        2 * unlike > numbers.size() ||
        (numbers.size() > 3 && is_scale(&row) && std::ranges::count_if(full_, is_scale) == 1);
    return has_many_rows && stands_out && form_a_scale(numbers, false) ? Verdict::doubt
                                                                       : Verdict::data;
  }

  // Names over columns of recurring words never come again.
  [[nodiscard]] Verdict judge_words(const SampleRow& row) const {
    bool apart = full_.size() == 1 && !has_numbers_;
    for (Index field = 0; field < std::min(row.size(), sample_.fields); ++field) {
      if (numeric_[field] > 0 || row.holds[field] != Holds::word) continue;
      if (recurs(row, field)) return Verdict::data;
      std::set<std::string_view> words;
      for (const SampleRow* other : full_) words.insert(other->cells[field]);
      // Beside numbers, a rare word is likelier than a header, so that takes more evidence.
      apart = apart || (words.size() > 1 &&
                        full_.size() > (has_numbers_ ? 10 * (words.size() - 1) : words.size()));
    }
    if (row.count(Holds::number) == 0 && heads_an_index(row)) return Verdict::names;
    return !apart ? Verdict::data : (has_numbers_ ? Verdict::doubt : Verdict::names);
  }

  Index width = 0;  // without the separators at the ends of the rows

 private:
  [[nodiscard]] bool recurs(const SampleRow& row, Index field) const {
    const auto word = composed(row.cells[field]);
    const auto has_it = [&](auto* it) { return it != &row && composed(it->cells[field]) == word; };
    return std::ranges::any_of(full_, has_it);
  }

  // Whether `row` begins with an empty cell over row numbers, as pandas and R write a header.
  [[nodiscard]] bool heads_an_index(const SampleRow& row) const {
    std::set<std::string_view> seen;
    for (const SampleRow* other : full_) {
      if (is_integer(other->cells[0])) seen.insert(other->cells[0]);
    }
    return row.cells[0].empty() && full_.size() > 2 && seen.size() + 1 == full_.size();
  }

  // At least half filled, and as wide as the table: R leaves out the name of the row names. More
  // words than that are a title between spaces or in a comment, and otherwise a name too many.
  [[nodiscard]] bool is_substantial(const SampleRow& row) const {
    const bool may_be_wider = (sample_.delimiter != ' ' || is_promised_) &&
                              row.count(Holds::number) == 0 &&
                              row.cells[0].find_first_of("#%!/") != 0;
    const bool fits = row.size() == sample_.fields ||
                      (row.extent >= std::max<Index>(width - 1, std::min<Index>(width, 2)) &&
                       (row.extent <= sample_.fields || may_be_wider));
    return fits && 2 * std::count(row.cells.begin(), row.cells.end(), "") <= 2 * row.size() - width;
  }

  [[nodiscard]] bool has_words_over_numbers(const SampleRow& row) const {
    Index balance = 0;
    for (Index field = 0; field < std::min(row.size(), sample_.fields); ++field) {
      if (numeric_[field] <= 0 || row.holds[field] == Holds::gap) continue;
      const std::string_view cell =
          std::string_view(row.cells[field]).substr(row.marked && field == 0);
      balance += parse_number(cell) ? -1 : (is_failed_number(cell) ? 0 : 1);
    }
    return balance > 0;
  }

  const Sample& sample_;
  bool is_promised_;
  SampleRows full_;
  std::vector<Index> numeric_;  // positive for a column of numbers
  bool has_numbers_ = false;
};

}  // namespace

Header find_header(const Sample& sample, Lines& lines, const SourceOptions& options) {
  const std::optional<bool> given = options.format.header;
  const HeaderFinder finder(sample, given == true);
  const Index skipped = options.format.skip_lines;
  const auto header_on = [&](const SampleRow* row) {
    Header header{{row->cells.begin(), row->cells.begin() + row->extent}, row->line, row->size()};
    if (row->marked) header.cells[0].erase(0, 1);
    header.last_line = (row != &sample.rows.back() && is_rule(row[1]) ? row + 1 : row)->last_line;
    return header;
  };
  const SampleRow* const names = finder.row_of_names(options.expected_names);
  if (names != nullptr && given != false) return header_on(names);

  const SampleRow* first = sample.rows.data();
  while (first != &sample.rows.back() && finder.is_title(*first)) ++first;
  const Index top = std::max(skipped + 1, first->line - 200);
  Header header = header_in_comment(lines.excerpt(top, first->line - 1), top, finder.width,
                                    options.expected_names);
  // With no title above them, empty rows at the top are rows too.
  const bool has_title = first != sample.rows.data() || !header.cells.empty();
  header.last_line = has_title ? first->line - 1 : skipped;
  if (given == false || !header.cells.empty()) return header;
  if (given == true) return header_on(first);
  const Verdict verdict = std::max(finder.judge_numbers(*first), finder.judge_words(*first));
  if (verdict == Verdict::doubt && options.usual.header != "no") {
    fail(MLP_ERROR_ARGUMENT,
         "{}, line {} is unlike the rows below it. Say whether it names the columns: --header yes "
         "or --header no",
         lines.path(), first->line);
  }
  return verdict == Verdict::names ? header_on(first) : header;
}

}  // namespace mlp::table
