#include "table/header.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "table/fail.hpp"
#include "table/preamble.hpp"

namespace mlp::table {
namespace {

// What programs write where a number is infinite, or too wide for Fortran's format.
bool is_failed_number(std::string_view cell) {
  const std::string word = lowered(cell.substr(cell.find_first_of("+-") == 0 ? 1 : 0));
  return word == "inf" || word == "infinity" ||
         (word.size() > 1 && word.find_first_not_of('*') == std::string::npos);
}

std::vector<double> numbers_in(const SampleRow& row) {
  std::vector<double> numbers;
  for (const std::string& cell : row.cells) {
    if (const std::optional<double> number = parse_number(cell)) numbers.push_back(*number);
  }
  return numbers;
}

// Whether the numbers only rise or only fall and, if `evenly`, in equal steps.
bool form_a_scale(const std::vector<double>& numbers, bool evenly) {
  if (numbers.size() < 3) return false;
  for (std::size_t at = 1; at < numbers.size(); ++at) {
    const double ratio = (numbers[at] - numbers[at - 1]) / (numbers[1] - numbers[0]);
    if (!(ratio > 0) || (evenly && std::abs(ratio - 1) > 1e-6)) return false;
  }
  return true;
}

class HeaderFinder {
 public:
  explicit HeaderFinder(const Sample& sample) : sample_(sample), numeric_(sample.fields) {
    for (const SampleRow& row : sample.rows) {
      if (!row.marked && row.size() == sample.fields) full_.push_back(&row);
    }
    // The later half is past any titles.
    std::vector<Index> balance(sample.fields);
    for (std::size_t at = full_.size() / 2; at < full_.size(); ++at) {
      width_ = std::max(width_, full_[at]->extent);
      for (Index field = 0; field < sample.fields; ++field) {
        const Holds holds = full_[at]->holds[field];
        balance[field] += holds == Holds::number ? 2 : (holds == Holds::word ? -1 : 0);
      }
    }
    for (Index field = 0; field < sample.fields; ++field) numeric_[field] = balance[field] > 0;
  }

  // The row above the data that has the expected names, or else the most names over numbers.
  [[nodiscard]] const SampleRow* row_of_names(const std::vector<std::string>& expected) const {
    const SampleRow* best = nullptr;
    std::size_t most = 0;
    for (const SampleRow& row : sample_.rows) {
      if (row.marked || !is_substantial(row)) continue;
      if (has_expected_names(row.cells, expected)) return &row;
      if (over_numbers(row, Holds::word) <= over_numbers(row, Holds::number)) {
        if (row.size() == sample_.fields) break;
        continue;
      }
      // Between spaces a title can pass for names; elsewhere a second such row holds units.
      const std::size_t names = std::set(row.cells.begin(), row.cells.end()).size();
      if (names > most || (names == most && sample_.delimiter == ' ')) {
        best = &row;
        most = names;
      }
    }
    return best;
  }

  [[nodiscard]] const SampleRow& first_row() const {
    const auto row = std::find_if(sample_.rows.begin(), sample_.rows.end(),
                                  [&](const SampleRow& candidate) { return !is_title(candidate); });
    return row == sample_.rows.end() ? *full_.front() : *row;
  }

  // Whether `row` begins with an empty cell over row numbers, as pandas and R write a header.
  [[nodiscard]] bool heads_an_index(const SampleRow& row) const {
    std::set<double> seen;
    return row.cells[0].empty() && full_.size() > 2 &&
           std::all_of(full_.begin(), full_.end(), [&](const SampleRow* other) {
             const double number = parse_number(other->cells[0]).value_or(NAN);
             return other == &row || (number == std::floor(number) && seen.insert(number).second);
           });
  }

  // 0, 1, 2, ... over columns that could not have held them, as pandas names an array's columns.
  [[nodiscard]] bool counts_the_columns(const SampleRow& row) const {
    std::vector<double> numbers;
    Index over_other_values = over_numbers(row, Holds::word);
    for (Index field = 0; field < std::min(row.size(), sample_.fields); ++field) {
      if (row.holds[field] != Holds::number) continue;
      const double number = parse_number(row.cells[field]).value_or(0);
      if (row.cells[field] !=
          std::to_string(numbers.empty() ? Index{number == 1} : Index(numbers.back()) + 1)) {
        return false;
      }
      numbers.push_back(number);
      const std::optional<double> below = parse_number(full_.back()->cells[field]);
      over_other_values += below && *below != std::floor(*below) ? 1 : 0;
    }
    if (!numbers.empty() && numbers[0] == 0 && heads_an_index(row)) return true;
    if (numbers.size() >= 3 && numbers[0] == 0 && full_.size() > kFewRows) {
      const Index last = std::min(row.extent, sample_.fields) - 1;
      over_other_values += numbers.back() > range_below(row, last).second ? 1 : 0;
    }
    // Ten in a row are no accident, whatever is below them.
    return numbers.size() >= 10 || (numbers.size() >= 2 && over_other_values > 0);
  }

  // Whether `row` is a scale, such as wavelengths or years, of a kind that the other rows are not.
  [[nodiscard]] bool is_a_scale(const SampleRow& row) const {
    const std::vector<double> numbers = numbers_in(row);
    if (full_.size() <= kFewRows || !form_a_scale(numbers, false)) return false;
    std::size_t far_out = 0;
    for (Index field = 0; field < std::min(row.size(), sample_.fields); ++field) {
      const double number = parse_number(row.cells[field]).value_or(NAN);
      const auto [low, high] = range_below(row, field);
      far_out += number > 2 * high - low || number < 2 * low - high ? 1 : 0;
    }
    // A few numbers are often in order by chance, but seldom in equal steps.
    const bool evenly = numbers.size() < 8;
    const auto is_alike = [&](const SampleRow* other) {
      return form_a_scale(numbers_in(*other), evenly);
    };
    return 2 * far_out > numbers.size() ||
           (numbers.size() >= 4 && is_alike(&row) &&
            std::count_if(full_.begin(), full_.end(), is_alike) == 1);
  }

  // Whether `row` has words in the columns of recurring words, and none of them comes again.
  [[nodiscard]] bool stands_apart(const SampleRow& row) const {
    bool apart = (full_.size() == 1 && !has_numbers()) || is_words_over_an_index(row);
    for (Index field = 0; field < std::min(row.size(), sample_.fields); ++field) {
      if (numeric_[field] || row.holds[field] != Holds::word) continue;
      std::map<std::string, Index> counts;
      const auto word = [&](const SampleRow& of) {
        return composed(of.cells[field]).value_or(of.cells[field]);
      };
      for (const SampleRow* other : full_) {
        if (other != &row) ++counts[word(*other)];
      }
      if (counts.contains(word(row))) return false;
      // Beside numbers, a rare word is likelier than a header, so that takes more evidence.
      const std::size_t telling_rows = has_numbers() ? 10 * counts.size() : counts.size() + 1;
      if (!counts.empty() && full_.size() > telling_rows) apart = true;
    }
    return apart;
  }

  [[nodiscard]] bool is_words_over_an_index(const SampleRow& row) const {
    return row.count(Holds::number) == 0 && row.count(Holds::word) > 0 && heads_an_index(row);
  }

  [[nodiscard]] bool has_numbers() const {
    return std::find(numeric_.begin(), numeric_.end(), true) != numeric_.end();
  }

  [[nodiscard]] Index width() const { return width_; }

 private:
  static constexpr std::size_t kFewRows = 10;

  // The least and the greatest number of a column, `row` aside; NaN if it has none.
  [[nodiscard]] std::pair<double, double> range_below(const SampleRow& row, Index field) const {
    std::pair<double, double> range{NAN, NAN};
    for (const SampleRow* other : full_) {
      const double number = other == &row ? NAN : parse_number(other->cells[field]).value_or(NAN);
      range = {std::fmin(range.first, number), std::fmax(range.second, number)};
    }
    return range;
  }

  // A row that may be data, even damaged data, is no title.
  [[nodiscard]] bool is_title(const SampleRow& row) const {
    if (row.marked) {  // unless it is a row that begins with a word such as #ff0000
      return numeric_[0] || !has_numbers() || row.holds != full_.back()->holds ||
             row.cells[0].size() < 2 || row.cells[0][1] == ' ';
    }
    if (row.size() == sample_.fields) {
      const auto begins_alike = [&](const SampleRow* other) {
        return other->cells[0] == row.cells[0];
      };
      return row.extent == 1 && width_ > 1 && row.holds[0] == Holds::word &&
             std::count_if(full_.begin(), full_.end(), begins_alike) == 1;
    }
    if (sample_.delimiter == ' ' &&
        over_numbers(row, Holds::word) > over_numbers(row, Holds::number))
      return true;
    return !is_substantial(row) && row.count(Holds::word) > row.count(Holds::number);
  }

  // As wide as the table (R leaves out the name of the row names), and at least half filled.
  [[nodiscard]] bool is_substantial(const SampleRow& row) const {
    const bool fits = row.size() == sample_.fields ||
                      (row.extent >= std::max<Index>(width_ - 1, std::min<Index>(width_, 2)) &&
                       row.extent <= sample_.fields);
    return fits &&
           2 * std::count(row.cells.begin(), row.cells.end(), "") <= 2 * row.size() - width_;
  }

  [[nodiscard]] Index over_numbers(const SampleRow& row, Holds what) const {
    Index count = 0;
    for (Index field = 0; field < std::min(row.size(), sample_.fields); ++field) {
      count += numeric_[field] && row.holds[field] == what && !is_failed_number(row.cells[field])
                   ? 1
                   : 0;
    }
    return count;
  }

  const Sample& sample_;
  std::vector<const SampleRow*> full_;  // the rows of the commonest size
  std::vector<bool> numeric_;
  Index width_ = 0;
};

}  // namespace

Header find_header(const Sample& sample, const std::vector<std::string>& expected,
                   std::optional<bool> given, const std::string& path) {
  const HeaderFinder finder(sample);
  const auto index = [&](const SampleRow& row) { return &row - sample.rows.data(); };
  const auto header = [&](const SampleRow& row) {
    return Header{
        {row.cells.begin(), row.cells.begin() + row.extent}, row.line, row.size(), index(row) + 1};
  };
  const SampleRow& first = finder.first_row();
  if (given == false) return {{}, 0, 0, index(first)};
  if (const SampleRow* names = finder.row_of_names(expected)) return header(*names);
  Header above =
      header_in_preamble(sample, index(first), finder.width(), expected, given == true, path);
  if (!above.cells.empty()) return above;
  if (given == true || finder.counts_the_columns(first)) return header(first);
  if (finder.is_a_scale(first)) {
    fail(MLP_ERROR_ARGUMENT,
         "{}, line {} has numbers in order, unlike the rows below it. Say whether it names the "
         "columns: --header yes or --header no",
         path, first.line);
  }
  if (!finder.stands_apart(first)) return {{}, 0, 0, index(first)};
  if (finder.has_numbers() && !finder.is_words_over_an_index(first)) {
    fail(MLP_ERROR_ARGUMENT,
         "{}, line {} has numbers like the rows below it, but its words occur in none of them. "
         "Say whether it names the columns: --header yes or --header no",
         path, first.line);
  }
  return header(first);
}

}  // namespace mlp::table
