// A file of rows that has been opened: its columns are known, and it can be read once.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "table/bytes.hpp"
#include "table/cell.hpp"
#include "table/column.hpp"
#include "table/request.hpp"

namespace mlp::table {

// How one column is to be read.
struct Use {
  enum Role : char { skipped, feature, possible_id, target };
  enum Kind : char { either, numbers, words };

  Role role = skipped;
  Kind kind = either;
  bool exact = true;  // if not, decimals may be rounded to float32 where that loses nothing
};

// What the first rows show of a column.
struct Glimpse {
  bool text = false;
  bool all_different = false;
  bool constant = false;
  bool whole_numbers = false;
  bool counts_up = false;  // by one, from 0 or 1
  bool only_gaps = false;
};

// In fewer rows than this, a pattern may be an accident.
constexpr Index kTellingRows = 20;

// How a text writes its numbers, in words; empty where that is not known.
struct Dialect {
  std::string delimiter;
  std::string decimal_mark;
};

class Source {
 public:
  virtual ~Source() = default;

  // One column for each of `uses`; those that are skipped have no matrix.
  virtual Columns read(const std::vector<Use>& uses) = 0;

  [[nodiscard]] Index width() const { return std::ssize(glimpses); }
  // The column as yet without cells.
  [[nodiscard]] Column column(Index position) const;
  [[nodiscard]] bool is_named_like_id(Index position) const;  // or unnamed among named ones
  // The positions of the columns in a list that was given to `flag`.
  [[nodiscard]] std::vector<Index> select(const std::string& list, std::string_view flag) const;

  std::string path;
  std::string description;  // such as "comma-separated, no header"
  Names names;              // none, or one for each column
  std::vector<Glimpse> glimpses;
  Index glimpsed_rows = 0;
  Index comments = 0;  // among the rows, once those are read; repeated headers too
  Dialect dialect;
  std::map<Index, Names> ids;  // `read` fills in the cells, as written, of the columns listed here
  bool is_array = false;
  bool has_images = false;      // an array of more than two dimensions
  bool names_in_doubt = false;  // taken from a comment or a title
};

struct SourceOptions {
  TextFormat format;
  Gaps gaps;
  Names expected_names;  // these help to tell a header
  bool allow_external = false;
  Index expected_rows = 0;  // if known, this tells a row vector from a single row
  // Makes a row of gaps of each row of bare separators, except at the end of the text, and keeps a
  // row that begins like #1 if its first column is not read.
  bool keeps_empty_rows = false;
  Dialect usual = {};  // of the training file, for numbers that could be read either way
};

// Opens what a DATA argument names.
std::unique_ptr<Source> open_source(const std::string& data, const SourceOptions& options);

// Each kind of file.
std::unique_ptr<Source> open_text(ByteStream bytes, const SourceOptions& options);
bool looks_like_idx(std::string_view start);  // its first four bytes
std::unique_ptr<Source> open_idx(ByteStream bytes, const SourceOptions& options);
std::unique_ptr<Source> open_hdf5(const std::string& file, const std::string& name,
                                  const SourceOptions& options);

// Between positions, which count from 0, and lists such as "1-4,7", which count from 1.
std::string position_list(const std::vector<Index>& positions);
std::vector<Index> parse_positions(const std::string& list, Index width);

}  // namespace mlp::table
