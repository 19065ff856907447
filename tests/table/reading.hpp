// Loads a text as the tool would, and shows what came of it.
#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "support/scratch.hpp"
#include "table/load.hpp"
#include "table/names.hpp"

namespace support {

using mlp::table::Data;
using mlp::table::Names;
using mlp::table::Request;
using Numbers = std::vector<double>;

constexpr double kGap = -1234;  // stands for NaN, which equals nothing

struct Loaded {
  Numbers x;
  Numbers y;
  Names labels;  // of each row
  Names columns;
  Names classes;
  int type = 0;
  std::string summary;
  Data data;

  explicit Loaded(Data loaded) : data(std::move(loaded)) {
    const mlp_dataset* const dataset = data.dataset.get();
    const std::int64_t rows = mlp_dataset_rows(dataset);
    x.resize(rows * mlp_dataset_columns(dataset));
    y.resize(rows * mlp_dataset_targets(dataset));
    std::vector<std::int32_t> indices(mlp_dataset_classes(dataset) > 0 ? rows : 0);
    mlp::client::check(mlp_dataset_read(dataset, 0, rows, x.data(), y.empty() ? nullptr : y.data(),
                                        indices.empty() ? nullptr : indices.data()));
    for (double& value : x) value = std::isnan(value) ? kGap : value;
    columns = mlp::table::column_names(schema());
    classes = mlp::table::class_names(schema());
    for (const std::int32_t index : indices) {
      labels.push_back(classes.empty() ? std::to_string(index) : classes[index]);
    }
    type = mlp_dataset_type(dataset);
    for (const std::string& line : data.summary) summary += line + "\n";
  }

  [[nodiscard]] const mlp_schema* schema() const { return mlp_dataset_schema(data.dataset.get()); }
};

// A model that has seen the rows once, and so knows their ranges.
inline mlp::client::Model trained_on(const Data& data) {
  using namespace mlp::client;
  const Options settings =
      options({{"hidden", "none"}, {"epochs", "1"}, {"validation", "0"}, {"threads", "1"}});
  Model model = make<Model>(mlp_model_create_for, data.dataset.get(), settings.get());
  check(mlp_trainer_fit(make<Trainer>(mlp_trainer_create, model.get(), nullptr).get(),
                        data.dataset.get(), nullptr));
  return model;
}

class Reading : public testing::Test, protected Scratch {
 protected:
  // Reads `bytes` as `request` says.
  Loaded load(const std::string& bytes) {
    request.data = write("rows", bytes);
    return Loaded(mlp::table::load(request));
  }

  // The message with which `action` fails.
  static std::string error_of(const std::function<void()>& action) {
    try {
      action();
    } catch (const mlp::client::Error& error) {
      return error.what();
    }
    return "no error";
  }
  std::string refusal(const std::string& bytes) {
    return error_of([&] { load(bytes); });
  }

  // `line` of 0, 1, ... count - 1, each on a line of its own.
  static std::string lines(int count, const std::function<std::string(int)>& line) {
    std::string text;
    for (int row = 0; row < count; ++row) text += line(row) + "\n";
    return text;
  }

  Request request;
};

}  // namespace support
