// All that a prediction needs. A network knows nothing of training.
#pragma once

#include <array>

#include "data/scaling.hpp"
#include "data/schema.hpp"
#include "network/graph.hpp"

namespace mlp {

// `classification` asks for binary or multi-class, whichever fits; a network has one of the others.
enum class Task { multiclass, binary, multilabel, regression, classification };
Names names_of(Task);

struct Network {
  Graph graph;
  Task task;
  Parameters parameters;
  Parameters constants;  // those of the affine nodes, in the same precision
  Schema schema;
  std::array<Scaling, 2> scaling;          // for each mlp_side
  std::array<bool, 2> scaling_is_final{};  // the weights depend on it
  std::vector<double> input_minimum;       // over the rows trained on; +infinity before any
  std::vector<double> input_maximum;

  // With zero weights, no scaling and no names.
  Network(Graph shape, Task purpose, Precision precision);

  [[nodiscard]] Precision precision() const { return parameters.precision(); }
  [[nodiscard]] Index inputs() const { return graph.inputs(); }
  [[nodiscard]] Index outputs() const { return graph.outputs(); }
  // 0 unless the network picks one class for each row.
  [[nodiscard]] Index classes() const {
    if (task == Task::binary) return 2;
    return task == Task::multiclass ? outputs() : 0;
  }
  // Columns that a row has before one-hot encoding.
  [[nodiscard]] Index columns() const {
    return schema.columns.empty() ? inputs() : std::ssize(schema.columns);
  }
  // "column 'age'", "column 3", "target 'p'" or "target 0", for messages.
  [[nodiscard]] std::string describe(mlp_side side, Index index) const;

  // Each throws, and changes nothing, unless its argument fits the network.
  void set_schema(Schema names);
  void set_precision(Precision to);
};

// `parameters` with each member's last layer, which must be dense, multiplied by `factor`.
Parameters calibrated(const Graph& graph, Parameters parameters, double factor);

}  // namespace mlp
