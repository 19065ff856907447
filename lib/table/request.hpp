#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace mlp::table {

// How a delimited text file is written. What is not given is worked out from its first rows.
struct TextFormat {
  std::string encoding;           // iconv's name for it; empty for UTF-8
  std::optional<char> delimiter;  // ' ' stands for runs of spaces and tabs
  std::optional<char> decimal;    // '.' or ','
  std::optional<bool> header;
  std::int64_t skip_lines = 0;
};

// What to read. Lists are comma-separated; a column is a name, a number from 1 or a range: 2-5.
struct Request {
  std::string data;    // a table, an IDX file, a libmlp dataset or file.h5:/array
  std::string labels;  // the same, holding the targets of `data`'s rows
  TextFormat format;
  std::string missing;      // further values that mark a gap
  std::string not_missing;  // words such as NA that mark none in a column of text
  std::string target;       // "none" for rows without targets
  std::string features;
  std::string ignore;
  std::string categorical;
  std::string weight;
  std::string task;                 // a value of the option "task"; empty lets the targets decide
  bool prefers_regression = false;  // then, unless they are text
  bool allow_external = false;
  // As in mlp_dataset_open. Any other file is read whole before the share is taken.
  std::int64_t memory_budget = 0;
  int share = 0;
  int shares = 1;
};

}  // namespace mlp::table
