// Fixtures, and predictions to hold against them.
#pragma once

#include <gmock/gmock.h>

#include <random>

#include "exchange/formats.hpp"
#include "exchange/import.hpp"
#include "support/scratch.hpp"

namespace mlp::exchange {

using Numbers = std::vector<double>;
using Texts = std::vector<std::string>;

inline std::string fixture(const std::string& name) {
  return support::source_path("tests/exchange/fixtures/" + name);
}

inline client::Model imported(const std::string& name, const ImportRequest& request = {}) {
  return import_model(fixture(name), request).model;
}

// From the cells of the model's columns.
inline Numbers predict(const mlp_model* model, const Numbers& cells) {
  const Index inputs = mlp_model_inputs(model);
  const Index named = mlp_schema_columns(mlp_model_schema(model));
  const Index columns = named > 0 ? named : inputs;
  const Index rows = std::ssize(cells) / columns;
  Numbers x(rows * inputs);
  Numbers y(rows * mlp_model_outputs(model));
  check(mlp_model_encode(model, rows, cells.data(), columns, x.data(), inputs));
  check(mlp_predict_f64(model, rows, x.data(), inputs, y.data(), mlp_model_outputs(model)));
  return y;
}

inline auto near(const Numbers& expected) {
  return testing::Pointwise(testing::DoubleNear(1e-5), expected);
}

// The rows in NAME.rows, and what the model's source predicted for them.
struct Recorded {
  Numbers cells;
  Numbers predictions;

  Recorded(const std::string& name, Index outputs) {
    std::ifstream file(fixture(name + ".rows"));
    for (std::string line; std::getline(file, line);) {
      std::istringstream words(line);
      for (std::string word; words >> word;) cells.push_back(std::stod(word));
      predictions.insert(predictions.end(), cells.end() - outputs, cells.end());
      cells.resize(cells.size() - outputs);
    }
    if (cells.empty()) throw std::runtime_error("no rows for " + name);
  }
};

// For EXPECT_TRUE: importing `path` fails with `words` in the message.
inline testing::AssertionResult refused(const std::string& path, const std::string& words,
                                        const ImportRequest& request = {}) {
  try {
    import_model(path, request);
  } catch (const client::Error& error) {
    const bool named = std::string_view(error.what()).find(words) != std::string_view::npos;
    return (named ? testing::AssertionSuccess() : testing::AssertionFailure()) << error.what();
  }
  return testing::AssertionFailure() << path << " was imported";
}

}  // namespace mlp::exchange
