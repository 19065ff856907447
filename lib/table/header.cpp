#include "table/header.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "table/fail.hpp"
#include "table/names.hpp"

namespace mlp::table {
namespace {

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
      const std::vector<Index> found = match_names(expected, row.cells);
      if (2 * std::count(found.begin(), found.end(), -1) < std::ssize(found)) return &row;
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
    // Ten in a row are no accident, whatever is below them.
    return numbers.size() >= 10 || (numbers.size() >= 2 && over_other_values > 0);
  }

  // Whether `row` has words in the columns of recurring words, and none of them comes again.
  [[nodiscard]] bool stands_apart(const SampleRow& row) const {
    bool apart = full_.size() == 1 && !has_numbers();
    for (Index field = 0; field < std::min(row.size(), sample_.fields); ++field) {
      if (numeric_[field] || row.holds[field] != Holds::word) continue;
      std::map<std::string_view, Index> counts;
      for (const SampleRow* other : full_) {
        if (other != &row) ++counts[other->cells[field]];
      }
      if (counts.contains(row.cells[field])) return false;
      // Beside numbers, a rare word is likelier than a header, so that takes more evidence.
      const std::size_t telling_rows = has_numbers() ? 10 * counts.size() : counts.size() + 1;
      if (!counts.empty() && full_.size() > telling_rows) apart = true;
    }
    return apart;
  }

  [[nodiscard]] bool has_numbers() const {
    return std::find(numeric_.begin(), numeric_.end(), true) != numeric_.end();
  }

  // The names in a comment just above `row`, where numpy.savetxt and many simulations put them.
  [[nodiscard]] std::vector<std::string> names_in_comment(const SampleRow& row) const {
    if (&row == sample_.rows.data()) return {};
    const SampleRow& comment = *(&row - 1);
    if (!comment.marked || comment.count(Holds::number) > 0 || width_ < 2) return {};
    std::vector<std::string> names(comment.cells.begin(), comment.cells.begin() + comment.extent);
    names[0] = trimmed(std::string_view(names[0]).substr(1));
    if (names[0].empty() && sample_.delimiter == ' ') names.erase(names.begin());
    if (std::ssize(names) != width_) names.clear();
    return names;
  }

 private:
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
      count += numeric_[field] && row.holds[field] == what ? 1 : 0;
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
  if (std::vector<std::string> names = finder.names_in_comment(first); !names.empty()) {
    return {std::move(names), (&first - 1)->line, sample.fields, index(first)};
  }
  if (given == true || finder.counts_the_columns(first)) return header(first);
  if (!finder.stands_apart(first)) return {{}, 0, 0, index(first)};
  if (finder.has_numbers()) {
    fail(MLP_ERROR_ARGUMENT,
         "{}, line {} has numbers like the rows below it, but its words occur in none of them. "
         "Say whether it names the columns: --header yes or --header no",
         path, first.line);
  }
  return header(first);
}

}  // namespace mlp::table
