// Reads delimited text strictly by its layout.
#include <algorithm>
#include <array>

#include "table/fail.hpp"
#include "table/text/cell_reader.hpp"
#include "table/text/layout.hpp"
#include "table/text/record.hpp"

namespace mlp::table {
namespace {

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
      : lines_(std::move(bytes), options.format),
        layout_(propose_layout(lines_, options)),
        gaps_(options.gaps),
        keeps_empty_rows_(options.keeps_empty_rows),
        footer_lines_(options.format.footer_lines) {
    path = lines_.path();
    names = layout_.names;
    profiles = layout_.profiles;
    profiled_rows = layout_.profiled_rows;
    dialect = layout_.dialect;
    names_in_doubt = layout_.header.fields == 0;
    description = fmt::format("separated by {}, {}", dialect.delimiter,
                              dialect.decimal_mark == "comma" ? "decimal commas, " : "");
    description +=
        names.empty() ? "no header" : fmt::format("names on line {}", layout_.header.line);
    if (names.empty() && layout_.header.last_line > 0)
      description += fmt::format(", from line {}", layout_.header.last_line + 1);
  }

  Columns read(const std::vector<Use>& uses) override {
    // A few hundred kilobytes, which stay in the cache until they are stored.
    const Index batch_rows = std::clamp<Index>(65'536 / width(), width() > 65'536 ? 2 : 32, 4096);
    std::array<Batch, 2> batches;  // the features, and the rest
    for (Index position = 0; position < width(); ++position) {
      if (uses[position].role == Use::skipped) continue;
      Batch& batch = batches[uses[position].role == Use::feature ? 0 : 1];
      batch.positions.push_back(position);
      batch.readers.push_back(reader_for(position, uses[position]));
    }
    for (Batch& batch : batches)
      batch.matrix = std::make_shared<Matrix>(std::ssize(batch.positions));

    lines_.rewind(layout_.header.last_line);
    lines_.forget();
    Record record(lines_, layout_.delimiter, layout_.header.comment_mark, width());
    Index rows = 0;
    const auto end_row = [&] {
      if (++rows % batch_rows > 0) return;
      for (Batch& batch : batches) batch.store(batch_rows);
    };
    Index empty_rows = 0;
    Index comments = 0;
    try {
      while (record.next()) {
        empty_rows += keeps_empty_rows_ ? record.empty_rows_above() : 0;
        if ((record.marked() && is_comment(record, uses[0])) || repeats_header(record)) {
          ++comments;
          continue;
        }
        if (!fits(record)) refuse_size(record);
        if (lines_.number() > record.line() && remarks.empty()) {
          remarks.push_back(
              fmt::format("a quoted field spans lines {} to {}", record.line(), lines_.number()));
        }
        for (; empty_rows > 0; --empty_rows) {
          for (Batch& batch : batches)
            std::fill_n(batch.row_at(rows % batch_rows), batch.positions.size(), NAN);
          end_row();
        }
        for (auto& [position, cells] : ids) cells.emplace_back(trimmed(record[position]));
        for (Batch& batch : batches) batch.read(record, rows % batch_rows);
        end_row();
      }
    } catch (const client::Error& error) {
      if (error.status() != MLP_ERROR_DATA) throw;
      fail(MLP_ERROR_DATA, "{}{}", error.what(), advice_for(record, rows == 0));
    }
    if (rows == 0) fail(MLP_ERROR_DATA, "{} has no rows below its header", path);
    if (comments > 0)
      remarks.push_back("passed over " + counted(comments, "comment or header line") +
                        " among the rows");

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
  [[nodiscard]] CellReader reader_for(Index position, Use use) const {
    const ColumnLayout& layout = layout_.columns[position];
    if (use.kind == Use::either && !layout.doubtful_code.empty()) {
      fail(MLP_ERROR_ARGUMENT,
           "{0}, {1} has values such as {2}, which may be codes or numbers. Say which: "
           "--categorical {3} or --numeric {3}",
           path, column(position).title(), shown(layout.doubtful_code),
           shown(column(position).reference()));
    }
    if (use.kind == Use::either && use.role == Use::target && layout.long_labels)
      use.kind = Use::words;
    return {path, gaps_, column(position), use, layout.kind, layout.decimal_mark};
  }

  [[nodiscard]] bool fits(const Record& record) const {
    const Index extent = record.extent();
    return extent == width() || (record.size() == layout_.fields && extent < width());
  }

  // A row may begin with # too: #ff0000 among words, or #7 among whole numbers.
  [[nodiscard]] bool is_comment(const Record& record, const Use& first_use) const {
    if (!fits(record) || record.is_plain_comment() || layout_.header.comment_mark != '#')
      return true;
    if (!dialect.comments.empty()) return dialect.comments == "yes";
    const std::string_view rest = trimmed(record[0]).substr(1);
    if (is_integer(rest) && keeps_empty_rows_ && first_use.role == Use::skipped) return false;
    if (profiles[0].text) return layout_.first_words.contains(rest);
    if (!is_integer(rest) || !profiles[0].whole_numbers) return true;
    fail(MLP_ERROR_ARGUMENT,
         "{}, line {} begins with {}, and may be a comment or a row. Say which: --comments yes or "
         "--comments no{}",
         path, record.line(), shown(trimmed(record[0])),
         first_use.role == Use::skipped || first_use.kind != Use::either
             ? ""
             : " --categorical " + shown(column(0).reference()));
  }

  // Files get joined end to end.
  [[nodiscard]] bool repeats_header(const Record& record) const {
    const Names& header = layout_.header.cells;
    if (header.size() < 2 || record.size() < std::ssize(header)) return false;
    for (Index field = std::ssize(header) - 1; field >= 0; --field) {
      if (trimmed(record[field]) != header[field]) return false;
    }
    return !parse_number(header.back());
  }

  [[noreturn]] void refuse_size(const Record& record) const {
    if (record.size() == layout_.fields) {
      fail(MLP_ERROR_DATA,
           "{}, line {} has a value in column {}, where the header and the first rows have none",
           path, record.line(), record.extent());
    }
    fail(MLP_ERROR_DATA,
         "{}, line {} has {} where the other lines have {} (separated by {}). It begins with {}",
         path, record.line(), counted(record.size(), "field"), layout_.fields, dialect.delimiter,
         shown(record[0]));
  }

  // A row that was refused may belong to a title, a header or a footer.
  std::string advice_for(const Record& record, bool is_first) {
    const Index line = record.line();
    if (is_first && !fits(record)) {
      const bool helps = names.empty() && layout_.last_misfit >= line &&
                         layout_.last_misfit < line + std::min<Index>(profiled_rows, 20);
      return helps ? fmt::format("; --skip {} starts below it", layout_.last_misfit) : "";
    }
    if (is_first && names.empty()) return "; if the line names the columns, --header yes";
    if (is_first)
      return fmt::format("; if it holds units, put # before it; if names, --skip {}", line - 1);
    // A footer is short, and none of its lines has a row's numbers.
    const Index numbers = std::ranges::count(layout_.columns, Use::numbers, &ColumnLayout::kind);
    while (const std::optional<std::string_view> next = lines_.next()) {
      const Names cells = list_items(*next, {&layout_.delimiter, 1});
      const Index found =
          std::ranges::count_if(cells, [](auto& cell) { return !!parse_number(cell); });
      if (lines_.number() > line + 100 || (std::ssize(cells) == width() && found >= numbers))
        return "";
    }
    return fmt::format("; if a footer begins there, --skip-footer {}",
                       lines_.number() - line + 1 + footer_lines_);
  }

  Lines lines_;
  Layout layout_;
  Gaps gaps_;
  bool keeps_empty_rows_;
  Index footer_lines_;
};

}  // namespace

std::unique_ptr<Source> open_text(ByteStream bytes, const SourceOptions& options) {
  return std::make_unique<TextSource>(std::move(bytes), options);
}

}  // namespace mlp::table
