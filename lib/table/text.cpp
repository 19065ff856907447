// Delimited text as a source.
#include <algorithm>
#include <array>
#include <set>

#include "table/cell_reader.hpp"
#include "table/fail.hpp"
#include "table/header.hpp"

namespace mlp::table {
namespace {

std::string_view describe(char delimiter) {
  switch (delimiter) {
    case ',': return "commas";
    case ';': return "semicolons";
    case '\t': return "tabs";
    case '|': return "bars";
    default: return "spaces";
  }
}

// Rows of some columns on their way into a matrix.
struct Batch {
  std::vector<Index> positions;
  std::vector<CellReader> readers;
  std::vector<double> values;
  std::shared_ptr<Matrix> matrix;

  double* row_at(Index row) {
    values.resize(std::max(values.size(), (row + 1) * positions.size()));
    return values.data() + row * positions.size();
  }

  void read(const Record& record, Index row) {
    double* const to = row_at(row);
    const Index line = record.line();
    for (std::size_t at = 0; at < positions.size(); ++at) {
      to[at] = readers[at].read(record[positions[at]], line);
    }
  }

  void store(Index rows) {
    if (rows == 0) return;
    const Index width = std::ssize(positions);
    for (Index at = 0; at < width; ++at) readers[at].round(&values[at], rows, width);
    matrix->append(std::span(values).first(rows * width));
  }
};

class TextSource : public Source {
 public:
  TextSource(ByteStream bytes, const SourceOptions& options)
      : lines_(std::move(bytes), options.format.encoding),
        file_{lines_.path(), options.gaps},
        keeps_empty_rows_(options.keeps_empty_rows) {
    path = lines_.path();
    const TextFormat& format = options.format;
    const Sample sample = take_sample(lines_, format.skip_lines, format.delimiter, file_.gaps);
    const Header header = find_header(sample, options.expected_names, format.header, path);
    if (header.first_row == std::ssize(sample.rows)) {
      fail(MLP_ERROR_DATA, "{} has no rows below its header", path);
    }
    delimiter_ = sample.delimiter;
    fields_ = sample.fields;
    file_.first_line = sample.rows[header.first_row].line;
    file_.has_header = !header.cells.empty();
    if (file_.has_header && !header.in_preamble) header_line_ = header.line;
    // With nothing above them, empty rows at the top are rows too.
    lines_above_ = header.first_row == 0 ? format.skip_lines : file_.first_line - 1;

    Rows rows;
    for (const SampleRow& row : std::span(sample.rows).subspan(header.first_row)) {
      if (!row.marked && row.size() == fields_) rows.push_back(&row);
    }
    look_at_columns(rows, header);
    name_columns(header);
    choose_marks(rows, format.decimal, options.usual);
    names_in_doubt = header.in_preamble;
    description = fmt::format("separated by {}, ", describe(delimiter_));
    if (std::find(marks_.begin(), marks_.end(), ',') != marks_.end())
      description += "decimal commas, ";
    description += file_.has_header ? fmt::format("names on line {}", header.line) : "no header";
    if (!file_.has_header && file_.first_line > 1)
      description += fmt::format(", from line {}", file_.first_line);
  }

  Columns read(const std::vector<Use>& uses) override {
    // A few hundred kilobytes, which stay in the cache until they are stored.
    const Index batch_rows = std::clamp<Index>(65'536 / width(), width() > 65'536 ? 2 : 32, 4096);
    std::array<Batch, 2> batches;  // the features, and the rest
    for (Index position = 0; position < width(); ++position) {
      if (uses[position].role == Use::skipped) continue;
      Batch& batch = batches[uses[position].role == Use::feature ? 0 : 1];
      batch.positions.push_back(position);
      batch.readers.emplace_back(file_, column(position), uses[position], kinds_[position],
                                 marks_[position]);
    }
    for (Batch& batch : batches) {
      batch.matrix = std::make_shared<Matrix>(std::ssize(batch.positions));
    }

    lines_.rewind(header_line_ > 0 ? header_line_ - 1 : lines_above_);
    lines_.forget();
    Record record(lines_, delimiter_, width());
    if (header_line_ > 0) record.next();
    Index rows = 0;
    const auto end_row = [&] {
      if (++rows % batch_rows > 0) return;
      for (Batch& batch : batches) batch.store(batch_rows);
    };
    Index empty_rows = 0;
    const bool may_have_ids = keeps_empty_rows_ && uses[0].role == Use::skipped;
    while (record.next()) {
      empty_rows += keeps_empty_rows_ ? record.empty_rows_above() : 0;
      if (is_comment(record, may_have_ids) || repeats_header(record)) {
        ++comments;
        continue;
      }
      check_size(record);
      for (; empty_rows > 0; --empty_rows) {
        for (Batch& batch : batches)
          std::fill_n(batch.row_at(rows % batch_rows), batch.positions.size(), NAN);
        end_row();
      }
      for (auto& [position, cells] : ids) cells.emplace_back(trimmed(record[position]));
      for (Batch& batch : batches) batch.read(record, rows % batch_rows);
      end_row();
    }
    if (rows == 0) fail(MLP_ERROR_DATA, "{} has no rows below its header", path);
    if (comments > 0)
      description += ", " + counted(comments, "comment or header line") + " among the rows";

    Columns columns(width());
    for (Batch& batch : batches) {
      batch.store(rows % batch_rows);
      for (Index at = 0; at < std::ssize(batch.positions); ++at) {
        Column& column = columns[batch.positions[at]] = std::move(batch.readers[at]).finish();
        column.matrix = batch.matrix;
        column.index = at;
      }
    }
    return columns;
  }

 private:
  using Rows = std::vector<const SampleRow*>;

  void look_at_columns(const Rows& rows, const Header& header) {
    glimpsed_rows = std::ssize(rows);
    // Separators at the ends of the rows make no columns.
    Index columns = std::max<Index>(1, std::min(std::ssize(header.cells), fields_));
    for (const SampleRow* row : rows) columns = std::max(columns, row->extent);
    for (Index position = 0; position < columns; ++position) {
      std::map<std::string_view, Index> counts;
      Index words = 0;
      Index numbers = 0;
      Index commonest = 0;
      bool whole_numbers = true;
      bool counts_up = true;
      double next = !rows.empty() && parse_number(rows[0]->cells[position]) == 1 ? 1 : 0;
      for (const SampleRow* row : rows) {
        words += row->holds[position] == Holds::word ? 1 : 0;
        numbers += row->holds[position] == Holds::number ? 1 : 0;
        const double number = parse_number(row->cells[position]).value_or(NAN);
        whole_numbers = whole_numbers && std::fmod(number, 1) == 0;
        counts_up = counts_up && number == next++;
        commonest = std::max(commonest, ++counts[row->cells[position]]);
      }
      const bool text = words > numbers;
      kinds_.push_back(text ? Use::words : (numbers > 0 ? Use::numbers : Use::either));
      glimpses.push_back({text, commonest == 1,
                          rows.size() >= 20 && commonest * 20 >= std::ssize(rows) * 19,
                          whole_numbers, counts_up, words + numbers == 0});
      if (position > 0 || !text) continue;
      for (const auto& [word, count] : counts) first_words_.emplace(word);
    }
  }

  void name_columns(const Header& header) {
    if (header.cells.empty()) return;
    header_ = header.cells;
    const bool has_row_names = std::ssize(header_) == width() - 1 && header.fields == fields_ - 1 &&
                               glimpses[0].all_different;
    if (!has_row_names && header.fields != fields_ && std::ssize(header_) != width()) {
      refuse_size(header.line, header.fields, header_[0]);
    }
    if (std::ssize(header_) > width()) refuse_size(header.line, std::ssize(header_), header_[0]);
    names = header_;
    for (std::string& name : names) {
      if (std::ssize(name) > kMaxWordBytes) {
        fail(MLP_ERROR_LIMIT, "{}, line {}: a name is longer than the limit of {} bytes", path,
             header.line, kMaxWordBytes);
      }
      std::optional<std::string> text = composed(name);
      if (!text) {
        fail(MLP_ERROR_FORMAT,
             "{}, line {} is not UTF-8 text. Name the file's encoding, as in --encoding CP1252",
             path, header.line);
      }
      name = std::move(*text);
    }
    if (has_row_names) names.insert(names.begin(), "");
    names.resize(width());
    names = distinct_names(std::move(names));
  }

  // A column goes by its own numbers, else by the rest of the file, else by a training file with
  // the same delimiter. Otherwise 1.234 has decimals, unless that file had decimal commas, or
  // semicolons and a 567 in the same column make it look like a thousand.
  void choose_marks(const Rows& rows, std::optional<char> given, const Dialect& usual) {
    const auto name = [](char mark) { return mark == ',' ? "comma" : "point"; };
    dialect = {std::string(describe(delimiter_)), given ? name(*given) : ""};
    marks_.assign(width(), given.value_or(0));
    if (given) return;
    std::set<char> in_file;
    std::vector<bool> doubtful(width());
    for (Index position = 0; position < width(); ++position) {
      if (kinds_[position] != Use::numbers) continue;
      Index more_points = 0;
      bool has_point = false;
      bool has_whole = false;
      for (const SampleRow* row : rows) {
        const std::string& cell = row->cells[position];
        const char mark = evident_mark(cell);
        more_points += mark == '.' ? 1 : (mark == ',' ? -1 : 0);
        if (marks_[position] == 0) marks_[position] = mark;
        has_point = has_point || cell.find('.') != std::string::npos;
        has_whole = has_whole ||
                    (row->holds[position] == Holds::number && cell.find('.') == std::string::npos);
      }
      if (more_points != 0) marks_[position] = more_points > 0 ? '.' : ',';
      if (marks_[position] != 0) in_file.insert(marks_[position]);
      doubtful[position] =
          delimiter_ == ';' ? !has_point || has_whole : !has_point && delimiter_ != ',';
    }
    const bool had_commas = usual.decimal_mark == name(',');
    if (in_file.empty() && !usual.decimal_mark.empty() && usual.delimiter == dialect.delimiter)
      in_file.insert(had_commas ? ',' : '.');
    if (in_file.empty() && had_commas && delimiter_ != ',') return;
    if (in_file.size() == 1) dialect.decimal_mark = name(*in_file.begin());
    for (Index position = 0; position < width(); ++position) {
      if (marks_[position] != 0) continue;
      if (in_file.size() == 1) {
        marks_[position] = *in_file.begin();
      } else if (in_file.empty() && !doubtful[position] && !has_commas(rows, position)) {
        marks_[position] = '.';
      }
    }
  }

  static bool has_commas(const Rows& rows, Index position) {
    return std::any_of(rows.begin(), rows.end(), [&](const SampleRow* row) {
      return row->cells[position].find(',') != std::string::npos;
    });
  }

  [[nodiscard]] bool fits(const Record& record) const {
    const Index extent = record.extent();
    return extent == width() || (record.size() == fields_ && extent < width());
  }

  // In a column of words a row may begin with # too, as in #ff0000.
  [[nodiscard]] bool is_comment(const Record& record, bool may_have_ids) const {
    if (!record.marked()) return false;
    const std::string_view first = trimmed(record[0]);
    if (!fits(record) || first.size() < 2 || first[1] == ' ') return true;
    if (may_have_ids && parse_number(first.substr(1))) return false;
    return !glimpses[0].text || first_words_.contains(first.substr(1));
  }

  // Files get joined end to end.
  [[nodiscard]] bool repeats_header(const Record& record) const {
    if (header_.empty() || record.size() < std::ssize(header_)) return false;
    for (Index field = std::ssize(header_) - 1; field >= 0; --field) {
      if (trimmed(record[field]) != header_[field]) return false;
    }
    return !parse_number(header_.back()) && header_.size() > 1;
  }

  void check_size(const Record& record) const {
    if (fits(record)) return;
    if (record.size() != fields_) refuse_size(record.line(), record.size(), record[0]);
    fail(MLP_ERROR_DATA,
         "{}, line {} has a value in column {}, where the header and the first rows have none",
         path, record.line(), record.extent());
  }

  [[noreturn]] void refuse_size(Index line, Index size, std::string_view start) const {
    fail(MLP_ERROR_DATA,
         "{}, line {} has {} where the other lines have {} (separated by {}). It begins with {}{}",
         path, line, counted(size, "field"), fields_, describe(delimiter_), shown(start),
         line <= file_.first_line ? fmt::format("; --skip {} starts below it", line) : "");
  }

  Lines lines_;
  CellReader::File file_;
  bool keeps_empty_rows_;
  Index header_line_ = 0;  // unless that is in the preamble
  Index lines_above_ = 0;
  char delimiter_ = ',';
  Index fields_ = 0;  // in a row, with any empty ones at its end
  Names header_;      // as written
  std::vector<Use::Kind> kinds_;
  std::vector<char> marks_;
  std::set<std::string, std::less<>> first_words_;  // of the first column
};

}  // namespace

std::unique_ptr<Source> open_text(ByteStream bytes, const SourceOptions& options) {
  return std::make_unique<TextSource>(std::move(bytes), options);
}

}  // namespace mlp::table
