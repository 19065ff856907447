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
  explicit HeaderFinder(const Sample& sample)
      : sample_(sample), full_(sample.full_rows()), numeric_(sample.fields) {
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
      if (!has_words_over_numbers(row) && row.size() == sample_.fields) break;
      // Between spaces a title can pass for names; elsewhere a second such row holds units.
      const bool spaces = sample_.delimiter == ' ';
      const std::size_t names = std::set(row.cells.begin(), row.cells.end()).size();
      if (has_words_over_numbers(row) && !(spaces && is_prose(row.cells)) &&
          (names > most || (names == most && spaces))) {
        best = &row;
        most = names;
      }
    }
    return best;
  }

  // A row that may be data, even damaged data, is no title.
  [[nodiscard]] bool is_title(const SampleRow& row) const {
    const bool full = row.size() == sample_.fields;
    if (is_rule(row) || (row.marked && (!full || has_words_over_numbers(row)))) return true;
    if (sample_.delimiter == ' ' && has_words_over_numbers(row))
      return !full || is_prose(row.cells);
    if (full) return row.extent == 1 && width > 1 && row.holds[0] == Holds::word && !recurs(row, 0);
    return !is_substantial(row) && row.count(Holds::word) > row.count(Holds::number);
  }

  // For a first row without words over numbers.
  [[nodiscard]] Verdict judge(const SampleRow& row) const {
    return std::max(judge_numbers(row), judge_words(row));
  }

  Index width = 0;  // without the separators at the ends of the rows

 private:
  static constexpr std::size_t kFewRows = 10;

  // pandas names an array's columns 0, 1, 2, and spectra have wavelengths for names.
  [[nodiscard]] Verdict judge_numbers(const SampleRow& row) const {
    const std::vector<double> numbers = numbers_in(row);
    if (numbers.size() < 2 || full_.size() < 2) return Verdict::data;
    const bool has_many_rows = full_.size() > kFewRows;
    bool counts = numbers[0] == 0 || numbers[0] == 1;
    std::size_t unlike = 0;  // columns in which the rows below have nothing like the number
    std::size_t far_out = 0;
    for (Index field = 0, seen = 0; field < std::min(row.size(), sample_.fields); ++field) {
      if (row.holds[field] != Holds::number) continue;
      counts = counts && row.cells[field] == std::to_string((numbers[0] == 1 ? 1 : 0) + seen);
      const double number = numbers[seen++];
      double low = NAN;
      double high = NAN;
      bool has_integers = false;
      for (const SampleRow* other : full_) {
        if (other == &row) continue;
        low = std::fmin(low, other->number(field));
        high = std::fmax(high, other->number(field));
        has_integers = has_integers || is_integer(other->cells[field]);
      }
      const bool is_far = has_many_rows && (number > 2 * high - low || number < 2 * low - high);
      far_out += is_far ? 1 : 0;
      unlike += !has_integers || is_far || (has_many_rows && number > high) ? 1 : 0;
    }
    if (counts && (numbers.size() >= 10 || heads_an_index(row))) return Verdict::names;
    if (counts && unlike >= (has_many_rows ? 1 : 3)) {
      // A table of a function may well begin with 0,1: its first column goes on from there.
      std::vector<double> first_column;
      for (const SampleRow* other : full_) first_column.push_back(other->number(0));
      return numbers[0] == 0 && !form_a_scale(first_column, false) ? Verdict::names
                                                                   : Verdict::doubt;
    }
    if (counts && unlike == 2 && numbers[0] == 0) return Verdict::doubt;
    // A few numbers are often in order by chance, but seldom in equal steps.
    const auto is_scale = [&](const SampleRow* other) {
      return form_a_scale(numbers_in(*other), numbers.size() < 8);
    };
    const bool is_only_scale = numbers.size() >= 4 && is_scale(&row) &&
                               std::count_if(full_.begin(), full_.end(), is_scale) == 1;
    return has_many_rows && form_a_scale(numbers, false) &&
                   (2 * far_out > numbers.size() || is_only_scale)
               ? Verdict::doubt
               : Verdict::data;
  }

  // Names over columns of recurring words never come again.
  [[nodiscard]] Verdict judge_words(const SampleRow& row) const {
    if (row.count(Holds::number) == 0 && heads_an_index(row)) return Verdict::names;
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
    return !apart ? Verdict::data : (has_numbers_ ? Verdict::doubt : Verdict::names);
  }

  [[nodiscard]] bool recurs(const SampleRow& row, Index field) const {
    return std::any_of(full_.begin(), full_.end(),
                       [&, word = composed(row.cells[field])](auto* other) {
                         return other != &row && composed(other->cells[field]) == word;
                       });
  }

  // Whether `row` begins with an empty cell over row numbers, as pandas and R write a header.
  [[nodiscard]] bool heads_an_index(const SampleRow& row) const {
    std::set<std::string_view> seen;
    return row.cells[0].empty() && full_.size() > 2 &&
           std::all_of(full_.begin(), full_.end(), [&](const SampleRow* other) {
             return other == &row ||
                    (is_integer(other->cells[0]) && seen.insert(other->cells[0]).second);
           });
  }

  // As wide as the table (R leaves out the name of the row names), and at least half filled.
  [[nodiscard]] bool is_substantial(const SampleRow& row) const {
    const bool fits = row.size() == sample_.fields ||
                      (row.extent >= std::max<Index>(width - 1, std::min<Index>(width, 2)) &&
                       row.extent <= sample_.fields);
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
  SampleRows full_;
  std::vector<Index> numeric_;  // positive for a column of numbers
  bool has_numbers_ = false;
};

}  // namespace

Header find_header(const Sample& sample, Lines& lines, const SourceOptions& options) {
  const HeaderFinder finder(sample);
  const std::optional<bool> given = options.format.header;
  const Index skipped = options.format.skip_lines;
  const auto header_on = [&](const SampleRow* row) {
    Header header{{row->cells.begin(), row->cells.begin() + row->extent}, row->line, row->size()};
    if (row->marked) header.cells[0].erase(0, 1);
    header.last_line = (row != &sample.rows.back() && is_rule(row[1]) ? row + 1 : row)->last_line;
    return header;
  };
  if (const SampleRow* names =
          given == false ? nullptr : finder.row_of_names(options.expected_names))
    return header_on(names);

  const SampleRow* first = sample.rows.data();
  while (first != &sample.rows.back() && finder.is_title(*first)) ++first;
  Header header;
  if (given != false) {
    const Excerpt above(lines, std::max(skipped + 1, first->line - 200), first->line - 1);
    header = header_in_comment(above, finder.width, options.expected_names);
    // Between spaces any sentence has many fields; elsewhere they are names, if too many.
    const SampleRow& title = first == sample.rows.data() ? *first : first[-1];
    if (header.cells.empty() && &title != first && title.extent > finder.width &&
        title.count(Holds::number) == 0 && title.cells[0].find_first_of("#%!/") != 0 &&
        (sample.delimiter != ' ' || given == true)) {
      header = {{title.cells.begin(), title.cells.begin() + title.extent}, title.line};
    }
  }
  // With no title above them, empty rows at the top are rows too.
  header.last_line =
      first == sample.rows.data() && header.cells.empty() ? skipped : first->line - 1;
  if (given == false || !header.cells.empty()) return header;

  const Verdict verdict = given == true ? Verdict::names : finder.judge(*first);
  if (verdict == Verdict::doubt && options.usual.header != "no") {
    fail(MLP_ERROR_ARGUMENT,
         "{}, line {} is unlike the rows below it. Say whether it names the columns: --header yes "
         "or --header no",
         lines.path(), first->line);
  }
  return verdict == Verdict::names ? header_on(first) : header;
}

}  // namespace mlp::table
