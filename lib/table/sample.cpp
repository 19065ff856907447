#include "table/sample.hpp"

#include <algorithm>
#include <map>

#include "table/fail.hpp"

namespace mlp::table {
namespace {

struct Budget {
  Index rows;
  Index cells;
};
constexpr Budget kTrial{200, 4'000};
constexpr Budget kFull{2'000, 50'000};
constexpr std::string_view kDelimiters = "\t;,| ";  // the likeliest to be meant comes first
constexpr Index kFewestRows = 4;
constexpr Index kMostComments = 200;

SampleRow copy_of(const Record& record, const Gaps& gaps) {
  SampleRow row{record.line(), record.marked(), record.extent(), {}, {}};
  row.cells.reserve(record.size());
  for (Index field = 0; field < record.size(); ++field) {
    const std::string_view cell = trimmed(record[field]);
    // One byte more than a word may have, so that a longer one is still refused.
    row.cells.emplace_back(cell.substr(0, kMaxWordBytes + 1));
    if (parse_number(cell)) {
      row.holds.push_back(Holds::number);
    } else {
      row.holds.push_back(gaps.has(cell, true) ? Holds::gap : Holds::word);
    }
  }
  return row;
}

void read_rows(Lines& lines, Index skipped, const Gaps& gaps, Budget budget, Sample& sample) {
  lines.rewind(skipped);
  Record record(lines, sample.delimiter);
  Index rows = 0;
  Index cells = 0;
  while (rows < budget.rows && (cells < budget.cells || rows < kFewestRows) &&
         record.next(skipped + kMaxLeadingLines)) {
    // Of a long preamble only the end matters, where the names of the columns may be.
    const bool comment = record.marked() && (trimmed(record[0]).size() < 2 || record[0][1] == ' ');
    if (comment && std::ssize(sample.rows) > rows + kMostComments) {
      if (rows > 0) continue;
      sample.rows.pop_back();
    }
    sample.rows.push_back(copy_of(record, gaps));
    rows += comment ? 0 : 1;
    cells += record.size();
  }
}

// The rows that are surely no comments or, if there is at most a header of those, all of them.
std::vector<const SampleRow*> plain_rows(const Sample& sample) {
  std::vector<const SampleRow*> rows;
  for (const SampleRow& row : sample.rows) {
    if (!row.marked) rows.push_back(&row);
  }
  if (rows.size() > 1) return rows;
  for (const SampleRow& row : sample.rows) {
    if (row.marked && row.cells[0].size() > 1 && row.cells[0][1] != ' ') rows.push_back(&row);
  }
  return rows;
}

// Titles come first, so later rows have the larger say.
Index commonest_size(const std::vector<const SampleRow*>& rows) {
  std::map<Index, Index> votes;
  Index order = 0;
  for (const SampleRow* row : rows) votes[row->size()] += ++order;
  const auto most = std::max_element(
      votes.begin(), votes.end(), [](auto one, auto other) { return one.second < other.second; });
  return most == votes.end() ? 0 : most->first;
}

// Whether another delimiter would cut a number out of `word`.
bool hides_a_number(std::string_view word, char delimiter) {
  for (const char other : kDelimiters) {
    if (other == delimiter || word.find(other) == std::string_view::npos) continue;
    for (std::size_t first = 0; first < word.size();) {
      const std::size_t end = std::min(word.find(other, first), word.size());
      if (parse_number(word.substr(first, end - first))) return true;
      first = end + 1;
    }
  }
  return false;
}

// The right delimiter gives rows of equal size, and sets all the numbers free.
double merit(const Sample& sample) {
  const std::vector<const SampleRow*> rows = plain_rows(sample);
  const Index fields = commonest_size(rows);
  if (fields < 2) return 0;
  double total = 0;
  double weights = 0;
  double order = 0;
  for (const SampleRow* row : rows) {
    weights += ++order;
    if (row->size() != fields) continue;
    Index muddled = 0;
    for (Index field = 0; field < fields; ++field) {
      muddled +=
          row->holds[field] == Holds::word && hides_a_number(row->cells[field], sample.delimiter)
              ? 1
              : 0;
    }
    total += order * (2 - static_cast<double>(muddled) / static_cast<double>(fields));
  }
  return total / weights;
}

char best_delimiter(Lines& lines, Index skipped, const Gaps& gaps) {
  char best = ',';
  double best_merit = 0;
  for (const char delimiter : kDelimiters) {
    Sample trial{delimiter, 0, {}};
    try {
      read_rows(lines, skipped, gaps, kTrial, trial);
    } catch (const client::Error& error) {
      // A wrong delimiter upsets the quoting. With the right one, the fault will show again.
      if (error.status() != MLP_ERROR_FORMAT) throw;
    }
    // Text is full of spaces, so those must earn their place.
    const double margin = delimiter == ' ' ? 0.25 : 0.05;
    if (const double found = merit(trial); found > best_merit + margin) {
      best = delimiter;
      best_merit = found;
    }
  }
  return best;
}

}  // namespace

Index SampleRow::count(Holds what) const { return std::count(holds.begin(), holds.end(), what); }

Sample take_sample(Lines& lines, Index skipped, std::optional<char> delimiter, const Gaps& gaps) {
  Sample sample{delimiter ? *delimiter : best_delimiter(lines, skipped, gaps), 0, {}};
  read_rows(lines, skipped, gaps, kFull, sample);
  const std::vector<const SampleRow*> rows = plain_rows(sample);
  if (rows.size() < 2 && lines.number() >= skipped + kMaxLeadingLines) {
    fail(MLP_ERROR_LIMIT,
         "{} has no table within the limit of its first {} lines; --skip passes over more",
         lines.path(), kMaxLeadingLines);
  }
  if (rows.empty()) fail(MLP_ERROR_DATA, "{} has no rows", lines.path());
  sample.fields = commonest_size(rows);
  for (SampleRow& row : sample.rows) {
    row.marked = row.marked && std::find(rows.begin(), rows.end(), &row) == rows.end();
  }
  return sample;
}

}  // namespace mlp::table
