// Any file of rows as an mlp_dataset with a schema. Failures throw client::Error.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/client.hpp"
#include "table/request.hpp"

namespace mlp::table {

struct Grid;

struct Data {
  std::vector<std::shared_ptr<const void>> arrays;  // what `dataset` points into
  client::Dataset dataset;
  std::int64_t rows_read = 0;  // of this share; share 0 counts those left out for lack of a target
  std::shared_ptr<const Grid> grid;  // if the rows are its points
  std::vector<std::string> summary;  // what was understood, in lines for the user
};

// Reads rows for a new model, working out what each column is for.
Data load(const Request& request);

// The summary that `load` would give, and then any of its objections that a flag would settle.
std::vector<std::string> survey(const Request& request);

enum class Purpose {
  predict,   // every row, without targets
  evaluate,  // the rows that have a target
  train      // the same rows, with their weights, and stored as `load` stores them
};

// Reads the columns that `model` knows.
Data load_for(const mlp_model* model, const Request& given, Purpose purpose);

// The option "task" that a dataset's targets call for, where they alone do not tell; else empty.
std::string suggested_task(const mlp_dataset* dataset);
// How the training file wrote that an output of a multi-label model is on, or off.
std::string label_word(const mlp_schema* schema, std::int64_t output, bool on);
// The units of each output's variable in the training files; empty where those are not known.
std::vector<std::string> target_units(const mlp_model* model);

// The file that a request's `data` or `labels` names: "file.h5" for "file.h5:/array".
std::string file_of(const std::string& data);
bool is_netcdf_or_hdf5(const std::string& file);
// The name of each array or variable in `file`, and its shape. Nothing for a table or a lone array.
std::optional<std::vector<std::vector<std::string>>> list_contents(const std::string& file,
                                                                   bool allow_external);
// Throws, pointing to mlp import, if `file` is an ONNX or Keras network.
void refuse_foreign_model(const std::string& file);

}  // namespace mlp::table
