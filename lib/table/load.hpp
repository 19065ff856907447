// Any file of rows as an mlp_dataset with a schema. Failures throw client::Error.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "client/client.hpp"
#include "table/request.hpp"

namespace mlp::table {

struct Data {
  std::vector<std::shared_ptr<const void>> arrays;  // what `dataset` points into
  client::Dataset dataset;
  std::int64_t rows_read = 0;        // those left out for lack of a target too
  std::vector<std::string> summary;  // what was understood, in lines for the user
};

// Reads rows for a new model, working out what each column is for.
Data load(const Request& request);

enum class Purpose {
  predict,   // every row, without targets
  evaluate,  // the rows that have a target
  train      // the same rows, with their weights, and stored as `load` stores them
};

// Reads the columns that `model` knows.
Data load_for(const mlp_model* model, const Request& request, Purpose purpose);

// The file that a request's `data` or `labels` names: "file.h5" for "file.h5:/array".
std::string file_of(const std::string& data);

}  // namespace mlp::table
