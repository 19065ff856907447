// A file of rows that has been opened: its columns are known, and it can be read once.
#pragma once

#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "table/cell.hpp"
#include "table/columns/column.hpp"
#include "table/request.hpp"

namespace mlp::table {

struct Grid;

// How one column is to be read.
struct Use {
  // Weights and derivatives are auxiliary.
  enum Role : char { skipped, feature, target, auxiliary, possible_id };
  enum Kind : char { either, numbers, words };

  Role role = skipped;
  Kind kind = either;
  bool exact = true;  // if not, decimals may be rounded to float32 where that loses nothing
  Index order = 0;    // among the columns of its role; a source that follows it saves a copy
};

// Gives `use` to the columns at `positions`, in that order.
void set_uses(const Positions& positions, Use use, std::vector<Use>& uses);

// What the first rows show of a column.
struct ColumnProfile {
  bool text = false;
  bool all_different = false;
  bool constant = false;
  bool whole_numbers = false;
  bool counts_up = false;  // by one, from 0 or 1
  bool only_gaps = false;
  double lower_quartile = NAN;
  double upper_quartile = NAN;

  void set_quartiles(std::vector<double> values);
};

// In fewer rows than this, a pattern may be an accident.
constexpr Index kTellingRows = 20;
// Up to this many whole numbers that recur are taken for classes.
constexpr Index kFewValues = 20;

// How a text is written, in the words of a model's notes; empty where that is not known.
struct Dialect {
  std::string delimiter;
  std::string decimal_mark;
  std::string header;    // "yes" or "no"
  std::string comments;  // the same, if --comments was given
};

class Source {
 public:
  virtual ~Source() = default;

  // One column for each of `uses`; those that are skipped have no matrix.
  virtual Columns read(const std::vector<Use>& uses) = 0;

  [[nodiscard]] Index width() const { return std::ssize(profiles); }
  // The column as yet without cells.
  [[nodiscard]] Column column(Index position) const;
  [[nodiscard]] bool is_named_like_id(Index position) const;  // or unnamed among named ones
  // The position of each name, or -1. Among variables letter case counts, since T is not t.
  [[nodiscard]] Positions find(const Names& wanted) const;
  // The columns that one item of a list stands for, if any: u is also all of u[level=..].
  [[nodiscard]] Positions expand(const std::string& item) const;
  // The positions of the columns in a list that was given to `flag`.
  [[nodiscard]] Positions select(const std::string& list, std::string_view flag) const;

  std::string path;
  std::string description;  // such as "separated by commas, no header"
  Names names;              // none, or one for each column
  std::vector<ColumnProfile> profiles;
  Index profiled_rows = 0;
  Dialect dialect;
  bool names_in_doubt = false;  // taken from a comment or a title
  std::vector<Index> shape;     // of an array
  std::shared_ptr<Grid> grid;   // of variables; `read` fills it in
  // `read` also sets these.
  Names remarks;
  Index rows_without_target = 0;  // that it has left out
  std::map<Index, Names> ids;     // the cells, as written, of the columns that are listed here
};

struct SourceOptions {
  TextFormat format;
  Gaps gaps;
  bool allow_external = false;
  Names expected_names;     // these help to tell a header
  Index expected_rows = 0;  // if known, this tells a row vector from a single row
  // Makes a row of gaps of each row of bare separators, except at the end of the text, and keeps a
  // row that begins like #1 if its first column is not read.
  bool keeps_empty_rows = false;
  Dialect usual;  // of the training file, for what could be read either way

  // For variables. A file is opened as those only with `wants_variables`.
  bool wants_variables = false;
  Names more_files;
  Names kept_dimensions;
  Names usual_dimensions;  // of the training files
  bool drops_rows_without_target = false;
  std::string spool_folder;
};

// The options that follow from `request` alone.
SourceOptions source_options(const Request& request);

// Opens what a DATA argument names.
std::unique_ptr<Source> open_source(const std::string& data, const SourceOptions& options);

// Between positions, which count from 0, and lists such as "1-4,7", which count from 1.
std::string position_list(const Positions& positions);
Positions parse_positions(const std::string& list, Index width);

// Such as "50 x 64 x 3".
std::string shape_text(const std::vector<Index>& shape);

}  // namespace mlp::table
