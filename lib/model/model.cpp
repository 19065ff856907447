#include "model/model.hpp"

#include <utility>

namespace mlp {

void check_output(const Settings& settings, const Graph& graph) {
  if (!settings.task || settings.task == Task::classification || !settings.loss) {
    fail(MLP_ERROR_ARGUMENT, "a model needs a definite task and loss");
  }
  const Task task = *settings.task;
  const Loss loss = *settings.loss;
  if (task == Task::binary && graph.outputs() != 1) {
    fail(MLP_ERROR_ARGUMENT, "a binary model has one output, not ", graph.outputs());
  }
  if (task == Task::multiclass && graph.outputs() < 2) {
    fail(MLP_ERROR_ARGUMENT, "a multiclass model needs at least two outputs");
  }
  if ((loss == Loss::cross_entropy && task != Task::multiclass) ||
      (loss == Loss::binary_cross_entropy && task == Task::regression) ||
      (loss == Loss::poisson && task != Task::regression)) {
    fail(MLP_ERROR_ARGUMENT, "the loss ", name_of(loss), " does not suit the task ", name_of(task));
  }
  // A classifier may leave its link out and predict logits.
  const ActivationKind kind = graph.output_activation().kind;
  const ActivationKind link = link_of(loss);
  const bool suits =
      link == ActivationKind::identity
          ? kind != ActivationKind::softmax
          : kind == link || (kind == ActivationKind::identity && task != Task::regression);
  if (!suits) {
    fail(MLP_ERROR_ARGUMENT, "the loss ", name_of(loss), " does not suit the output activation ",
         name_of(kind));
  }
}

void describe_shape(const Graph& graph, Settings& settings) {
  settings.hidden.emplace();
  settings.activation.emplace();
  settings.residual = 0;
  settings.layer_norm = graph.has(MLP_NODE_LAYER_NORM);
  for (const Index layer : std::span(graph.layers()).first(graph.layers().size() - 1)) {
    settings.hidden->push_back(graph[layer].width);
    settings.activation->push_back(graph[layer].activation);
  }
}

Objective objective_of(const Settings& settings, const Network& network, bool smooth_labels) {
  const double smoothing = smooth_labels ? settings.label_smoothing : 0;
  const auto classes = static_cast<double>(std::max<Index>(2, network.classes()));
  return {*settings.loss, settings.huber_delta, 1 - smoothing, smoothing / classes,
          settings.derivative_weight.value_or(0)};
}

Model::Model(Network made, Settings settings) : network(std::move(made)) {
  check_output(settings, network.graph);
  if (network.graph.is_chain()) describe_shape(network.graph, settings);
  settings.output_activation = network.graph.output_activation();
  settings.members = std::ssize(network.graph.members());
  settings.precision = network.precision();
  training = std::make_shared<Training>(Training{std::move(settings)});
  training->graph_identity = network.graph.identity();
}

Model::Model(const Model& other)
    : network(other.network), training(std::make_shared<Training>(*other.training)) {
  training->is_running = false;
}

double Model::decision_threshold() const {
  const bool logits =
      loss() == Loss::binary_cross_entropy && network.graph.output_activation() == Activation{};
  return logits ? 0 : 0.5;
}

void Model::note_given_weights(std::optional<Index> node) {
  training->weights_were_set = true;
  training->is_fresh = false;
  ++training->changes;
  training->state.latest = training->is_running ? network.parameters : Parameters();
  // A scaling fitted later would change what the first or the last layer means. One that an option
  // asks for is another matter: the weights were given for that.
  const Graph& graph = network.graph;
  const bool follows_a_layer = node && graph[graph[*node].sources[0]].is_trained;
  const bool precedes_a_layer = node && graph.is_chain() && *node < graph.last();
  for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS}) {
    if (settings().scale_of(side) || (side == MLP_INPUTS ? follows_a_layer : precedes_a_layer))
      continue;
    if (!std::exchange(network.scaling_is_final[side], true))
      training->is_held_by_weights[side] = true;
  }
}

void Model::reopen_scaling(mlp_side side) {
  if (std::exchange(training->is_held_by_weights[side], false))
    network.scaling_is_final[side] = false;
}

void Model::set_scaling(mlp_side side, Scaling scaling) {
  if (side == MLP_OUTPUTS && network.task != Task::regression && !scaling.is_identity())
    fail(MLP_ERROR_ARGUMENT, "a classifier's outputs cannot be scaled");
  if (training->is_running) fail(MLP_ERROR_ARGUMENT, "the scaling cannot change during a run");
  network.scaling[side] = std::move(scaling);
  network.scaling_is_final[side] = true;
  training->is_held_by_weights[side] = false;
  settings().scale_of(side).reset();
  ++training->changes;
}

void Model::set_precision(Precision to) {
  if (to == network.precision()) return;
  if (training->is_running) fail(MLP_ERROR_ARGUMENT, "the precision cannot change during a run");
  TrainingState state = training->state;
  state.convert(to);
  network.set_precision(to);
  training->state = std::move(state);
  settings().precision = to;
  ++training->changes;
}

}  // namespace mlp
