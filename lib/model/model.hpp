// Everything in a checkpoint: a network, and the record of its training.
#pragma once

#include <memory>

#include "model/settings.hpp"
#include "model/state.hpp"

namespace mlp {

struct Training {
  Settings settings;  // task, loss and the network's options are never "auto" here
  History history = {};
  TrainingState state = {};

  bool is_fresh = false;  // the weights are still their random start

  // The rest is not saved.
  // For each mlp_side whose scaling is not final: the rows that single steps have seen.
  std::array<Statistics, 2> stepped_on = {};
  Index changes = 0;         // to the network; by this a trainer sees that another has acted
  Index graph_identity = 0;  // that the state belongs to
  // For each side: the scaling is final only because the host has set weights.
  std::array<bool, 2> is_held_by_weights = {};
  bool is_running = false;
  bool weights_were_set = false;  // by the host, since the run last looked

  // Call it when training changes the weights.
  void note_training() {
    ++changes;
    is_fresh = false;
    is_held_by_weights = {};
  }
};

// Marks a run for as long as it lives, since the host's callbacks may use the model meanwhile.
class Running {
 public:
  explicit Running(Training& training) : training_(training) { training_.is_running = true; }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() { training_.is_running = false; }

 private:
  Training& training_;
};

class Model {
 public:
  // Throws unless the task and the loss of `settings` suit each other and the last node.
  Model(Network made, Settings settings);
  Model(const Model& other);
  Model(Model&&) = default;
  Model& operator=(Model&&) = default;

  Network network;
  // Each trainer has a record of its own. The model shares that of the one that acted last.
  std::shared_ptr<Training> training;

  [[nodiscard]] Settings& settings() const { return training->settings; }
  [[nodiscard]] Loss loss() const { return *settings().loss; }
  // Above this, an output of a binary or multi-label model says yes.
  [[nodiscard]] double decision_threshold() const;

  // Call it once the host has changed the parameters of `node`, or of all nodes.
  void note_given_weights(std::optional<Index> node);
  // Lets training fit a side that only given weights have held, since the host asks for that.
  void reopen_scaling(mlp_side side);
  // Gives a side the scaling of the host's choice.
  void set_scaling(mlp_side side, Scaling scaling);
  // Converts the network, and what its optimizer holds.
  void set_precision(Precision to);
};

// Throws unless the task, the loss and the last node suit each other.
void check_output(const Settings& settings, const Graph& graph);

// Sets the options that describe a graph's shape, for one that was not made from them.
void describe_shape(const Graph& graph, Settings& settings);

// The loss of `settings`, with their label smoothing or without any.
Objective objective_of(const Settings& settings, const Network& network, bool smooth_labels);

}  // namespace mlp
