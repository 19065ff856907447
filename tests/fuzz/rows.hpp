// What the table, IDX and .npy fuzzers share.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "table/load.hpp"

namespace fuzz {

// The path of a file in memory that now holds `bytes`.
inline std::string file_with(std::string_view bytes) {
  static const int file = memfd_create("rows", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
    std::abort();
  }
  return "/proc/self/fd/" + std::to_string(file);
}

// Every value can be read, and every label is one of the classes.
inline void read_all(const mlp::table::Data& data) {
  const mlp_dataset* const dataset = data.dataset.get();
  const std::int64_t rows = mlp_dataset_rows(dataset);
  const std::int64_t classes = mlp_dataset_classes(dataset);
  std::vector<double> x(rows * mlp_dataset_columns(dataset));
  std::vector<double> y(rows * mlp_dataset_targets(dataset));
  std::vector<std::int32_t> labels(classes > 0 ? rows : 0);
  if (rows < 1 || mlp_dataset_read(dataset, 0, rows, x.data(), y.empty() ? nullptr : y.data(),
                                   labels.empty() ? nullptr : labels.data()) != MLP_OK) {
    std::abort();
  }
  for (const std::int32_t label : labels) {
    if (label < 0 || label >= classes) std::abort();
  }
}

// Loads the rows for a new model, and then again for that model. Only client::Error may come of it.
inline void load_twice(const mlp::table::Request& request) {
  using namespace mlp;
  try {
    const table::Data data = table::load(request);
    read_all(data);
    const auto options = client::make<client::Options>(mlp_options_create);
    client::check(mlp_options_set(options.get(), "hidden", "none"));
    const auto model =
        client::make<client::Model>(mlp_model_create_for, data.dataset.get(), options.get());
    for (const table::Purpose purpose : {table::Purpose::predict, table::Purpose::train}) {
      const table::Data again = table::load_for(model.get(), request, purpose);
      read_all(again);
    }
  } catch (const client::Error& error) {
    if (error.status() == MLP_ERROR_INTERNAL) std::abort();
  }
}

// The low five bits of `flags` each choose one.
inline void load_array(std::string_view bytes, unsigned flags) {
  mlp::table::Request request;
  request.data = file_with(bytes);
  if ((flags & 1U) != 0) request.labels = request.data;
  if ((flags & 2U) != 0) request.target = "1";
  if ((flags & 4U) != 0) request.missing = "0";
  if ((flags & 8U) != 0) request.categorical = "2";
  if ((flags & 16U) != 0) request.task = "classification";
  load_twice(request);
}

}  // namespace fuzz
