#pragma once

#include <mlp/model.h>

#include <array>

#include "data/scaling.hpp"
#include "data/source.hpp"
#include "model/settings.hpp"
#include "model/state.hpp"
#include "model/topology.hpp"

namespace mlp {

// Everything in a checkpoint.
struct Model {
  Topology topology;
  Parameters parameters;  // the weights to predict with
  Settings settings;      // task, loss and the network's options are never "auto" here
  Schema schema;
  Scaling input_scaling;
  Scaling output_scaling;
  // For each mlp_side: set by training or by the user, so that the weights depend on it.
  std::array<bool, 2> scaling_is_final{};
  std::vector<double> input_minimum;  // over the rows trained on; +infinity before any
  std::vector<double> input_maximum;
  History history;
  TrainingState state;

  // Zero weights, no scaling and no names. Throws unless `settings` has a task and a loss that suit
  // each other and the output layer.
  Model(Topology shape, Settings chosen);

  [[nodiscard]] Task task() const { return *settings.task; }
  [[nodiscard]] Loss loss() const { return *settings.loss; }
  // 0 unless the model picks one class for each row.
  [[nodiscard]] Index classes() const {
    if (task() == Task::binary) return 2;
    return task() == Task::multiclass ? topology.outputs() : 0;
  }
  // Columns that a row has before one-hot encoding.
  [[nodiscard]] Index columns() const {
    return schema.columns.empty() ? topology.inputs() : std::ssize(schema.columns);
  }
  // Throws unless `names` fits the network.
  void set_schema(Schema names);
};

// Throws unless the task, the loss and the output layer suit each other.
void check_output(const Settings& settings, const Layer& output);

// Freshly initialised networks, with what is "auto" about their shape settled.
Model create_model(Index inputs, Index outputs, Settings settings);
Model create_model(const Dataset& dataset, Settings settings);

}  // namespace mlp
