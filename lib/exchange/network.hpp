// A model as plain data: what every importer produces and the exporter consumes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "exchange/errors.hpp"
#include "exchange/storage.hpp"

namespace mlp::exchange {

using Index = std::int64_t;

struct DenseLayer {
  Index inputs = 0;
  Index outputs = 0;
  Floats weight;  // (outputs, inputs)
  Floats bias;
  std::string activation = "identity";  // libmlp's name for it, or "log_softmax"
};

// The network sees (x - offset) / scale, and a prediction is its output * scale + offset.
struct Scaling {
  std::vector<double> offset;
  std::vector<double> scale;
};

struct Column {
  std::string name;
  std::vector<std::string> categories;  // none for a numeric column
  std::optional<double> fill;           // for a gap: a value or a category's index

  [[nodiscard]] Index inputs() const { return std::max<Index>(1, std::ssize(categories)); }
  bool operator==(const Column&) const = default;
};

// Any of the lists and texts may be empty, for "not known".
struct Network {
  std::vector<DenseLayer> layers;
  Scaling input_scaling;
  Scaling output_scaling;
  std::string task;
  std::string loss;
  std::vector<Column> columns;
  std::vector<std::string> targets;
  std::vector<std::string> classes;
  std::map<std::string, std::string> notes;  // the schema's
  std::vector<std::string> data_files;       // read for the weights, besides the model's own file
};

Network to_network(const mlp_model* model);
// The task must be known.
client::Model to_model(const Network& network);

}  // namespace mlp::exchange
