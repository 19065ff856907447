#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mlp::table {

// How a delimited text file is written. What is not given is worked out from its first rows.
struct TextFormat {
  std::string encoding;           // iconv's name for it; empty for UTF-8
  std::optional<char> delimiter;  // ' ' stands for runs of spaces and tabs
  std::optional<char> decimal;    // '.' or ','
  std::optional<bool> header;
  std::int64_t skip_lines = 0;
  std::int64_t footer_lines = 0;
  std::optional<bool> comments;  // whether a line such as #7,0.5 is a comment rather than a row
};

// What to read. Lists are comma-separated; a column is a name, a number from 1 or a range: 2-5.
struct Request {
  std::string data;  // a table, an array, a libmlp dataset, or a NetCDF or HDF5 file of variables
  std::vector<std::string> more_data;  // further files of variables, whose points follow
  std::string labels;                  // a table or an array with the targets of `data`'s rows
  std::string derivatives;             // an array of (rows, outputs, inputs)
  TextFormat format;
  std::string missing;      // further values that mark a gap
  std::string not_missing;  // words such as NA that mark none in a column of text
  std::string target;       // "none" for rows without targets
  std::string features;
  std::string ignore;
  std::string categorical;
  std::string numeric;
  std::string weight;
  std::vector<std::string> derivative_columns;  // each is COL=OUTPUT/INPUT
  std::string kept_dimensions;                  // of variables: these make columns, not rows
  std::string task;                 // a value of the option "task"; empty lets the targets decide
  bool prefers_regression = false;  // then, unless they are text
  bool is_exact = false;            // no decimal is rounded to float32
  bool allow_external = false;
  std::string spool_folder;  // where to keep a grid's rows; empty for memory
  // As in mlp_dataset_open. Any other file is read whole before the share is taken.
  std::int64_t memory_budget = 0;
  int share = 0;
  int shares = 1;
};

}  // namespace mlp::table
