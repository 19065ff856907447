#include "table/text/sample.hpp"

#include <algorithm>

#include "table/fail.hpp"

namespace mlp::table {
namespace {

constexpr std::string_view kDelimiters = "\t;,| ";  // the likeliest to be meant comes first

// Reads up to `most` rows, and fewer if they are wide.
void read_rows(Lines& lines, Index skipped, char comment_mark, const Gaps& gaps, Index most,
               Sample& sample) {
  lines.rewind(skipped);
  Record record(lines, sample.delimiter, comment_mark);
  for (Index rows = 0, cells = 0;
       rows < most && (cells < 25 * most || rows < 4) && record.next(skipped + kMaxLeadingLines);) {
    if (record.is_plain_comment()) continue;
    SampleRow row{record.line(), lines.number(), record.marked(), record.extent(), {}, {}};
    for (Index field = 0; field < record.size(); ++field) {
      const std::string_view cell = trimmed(record[field]);
      // One byte more than a word may have, so that a longer one is still refused.
      row.cells.emplace_back(cell.substr(0, kMaxWordBytes + 1));
      row.holds.push_back(parse_number(cell) ? Holds::number
                                             : (gaps.has(cell, true) ? Holds::gap : Holds::word));
    }
    sample.rows.push_back(std::move(row));
    ++rows;
    cells += record.size();
  }
}

// Titles and footers have few numbers, and titles come first.
double vote_of(const Sample& sample, const SampleRow& row) {
  return static_cast<double>(&row - sample.rows.data() + 1) * (row.marked ? 1e-4 : 1) *
         (row.count(Holds::number) >= row.count(Holds::word) ? 4 : 1);
}

Index commonest_size(const Sample& sample) {
  std::map<Index, double> votes{{0, 0}};
  for (const SampleRow& row : sample.rows) votes[row.size()] += vote_of(sample, row);
  const auto fewer = [](auto one, auto other) { return one.second < other.second; };
  return std::max_element(votes.begin(), votes.end(), fewer)->first;
}

// Whether another delimiter would cut a number out of `word`.
bool hides_a_number(std::string_view word, char delimiter) {
  return std::any_of(kDelimiters.begin(), kDelimiters.end(), [&](char other) {
    const Names parts = other == delimiter ? Names() : split(word, {&other, 1});
    return std::any_of(parts.begin(), parts.end(), [](auto& part) { return parse_number(part); });
  });
}

// The right delimiter gives rows of equal size, and sets all the numbers free.
double merit(const Sample& sample) {
  const Index fields = commonest_size(sample);
  if (fields < 2) return 0;
  double total = 0;
  double votes = 0;
  for (const SampleRow& row : sample.rows) {
    votes += vote_of(sample, row);
    if (row.size() != fields) continue;
    double muddled = 0;
    for (Index field = 0; field < fields; ++field) {
      if (row.holds[field] == Holds::word && hides_a_number(row.cells[field], sample.delimiter))
        ++muddled;
    }
    total += vote_of(sample, row) * (2 - muddled / static_cast<double>(fields));
  }
  return total / votes;
}

char best_delimiter(Lines& lines, Index skipped, char comment_mark, const Gaps& gaps) {
  char best = ',';
  double best_merit = 0;
  for (const char delimiter : kDelimiters) {
    Sample trial{delimiter, 0, {}};
    try {
      read_rows(lines, skipped, comment_mark, gaps, 200, trial);
    } catch (const client::Error& error) {
      // A wrong delimiter upsets the quoting. With the right one, the fault will show again.
      if (error.status() != MLP_ERROR_FORMAT) throw;
    }
    // Text is full of spaces, so those must earn their place.
    if (const double found = merit(trial); found > best_merit + (delimiter == ' ' ? 0.25 : 0.05)) {
      best = delimiter;
      best_merit = found;
    }
  }
  return best;
}

}  // namespace

Index SampleRow::count(Holds what) const { return std::count(holds.begin(), holds.end(), what); }

double SampleRow::number(Index field) const {
  return field < size() ? parse_number(cells[field]).value_or(NAN) : NAN;
}

SampleRows Sample::full_rows(Index first) const {
  SampleRows full;
  for (const SampleRow& row : std::span(rows).subspan(first)) {
    if (row.size() == fields) full.push_back(&row);
  }
  const auto is_marked = [](const SampleRow* row) { return row->marked; };
  if (!full.empty() && !std::all_of(full.begin() + 1, full.end(), is_marked))
    std::erase_if(full, is_marked);
  return full;
}

Sample take_sample(Lines& lines, Index skipped, char comment_mark, const SourceOptions& options) {
  const std::optional<char> given = options.format.delimiter;
  Sample sample{given ? *given : best_delimiter(lines, skipped, comment_mark, options.gaps), 0, {}};
  read_rows(lines, skipped, comment_mark, options.gaps, 2000, sample);
  if (sample.rows.size() < 2 && lines.number() >= skipped + kMaxLeadingLines) {
    fail(MLP_ERROR_LIMIT, "{} has no table within the limit of its first {} lines", lines.path(),
         kMaxLeadingLines);
  }
  if (sample.rows.empty()) fail(MLP_ERROR_DATA, "{} has no rows", lines.path());
  sample.fields = commonest_size(sample);
  return sample;
}

}  // namespace mlp::table
