#include "model/create.hpp"

#include "model/initialise.hpp"

namespace mlp {
namespace {

Loss usual_loss(Task task) {
  if (task == Task::regression) return Loss::mse;
  return task == Task::multiclass ? Loss::cross_entropy : Loss::binary_cross_entropy;
}

// For a classifier whose `outputs` are fixed already.
Task classifier_for(Index outputs, const Settings& settings) {
  if (outputs == 1) return Task::binary;
  return settings.loss == Loss::binary_cross_entropy ? Task::multilabel : Task::multiclass;
}

Task settle_task(Index outputs, const Settings& settings) {
  const bool classifies =
      settings.loss == Loss::cross_entropy || settings.loss == Loss::binary_cross_entropy;
  const Task task = settings.task.value_or(classifies ? Task::classification : Task::regression);
  return task == Task::classification ? classifier_for(outputs, settings) : task;
}

std::vector<Index> usual_hidden(Index inputs) {
  // Two narrow layers learn a table's interactions in the fewest operations; images want width.
  constexpr Index kManyInputs = 256;
  return inputs >= kManyInputs ? std::vector<Index>{256} : std::vector<Index>{64, 64};
}

void settle_task_and_loss(Index outputs, Settings& settings) {
  settings.task = settle_task(outputs, settings);
  // With one output the two cross-entropies are the same thing.
  if (!settings.loss || (settings.task == Task::binary && settings.loss == Loss::cross_entropy))
    settings.loss = usual_loss(*settings.task);
}

void settle_shape(Index inputs, Settings& settings) {
  if (!settings.hidden) {
    settings.hidden = usual_hidden(inputs);
    // Skip connections and layer norms need blocks after the first layer.
    if (settings.residual > 0 || settings.layer_norm)
      settings.hidden->resize(1 + std::max<Index>(2, settings.residual), settings.hidden->front());
    settings.chosen_automatically.insert("hidden");
  }
  if (!settings.activation) {
    settings.activation = {{{ActivationKind::relu}}};
    settings.chosen_automatically.insert("activation");
  }
  const std::size_t depth = settings.hidden->size();
  std::vector<Activation>& activations = *settings.activation;
  if (activations.size() == 1 || depth == 0)
    activations.resize(depth, activations.empty() ? Activation{} : activations.front());
  if (activations.size() != depth)
    fail(MLP_ERROR_ARGUMENT, "there are ", activations.size(), " activations for ", depth,
         " hidden layers");
  if (settings.output_activation) return;
  const ActivationKind link = link_of(*settings.loss);
  const bool needs_sigmoid = link == ActivationKind::identity && settings.task != Task::regression;
  settings.output_activation = {needs_sigmoid ? ActivationKind::sigmoid : link};
}

// The first hidden layer brings the inputs to the width of the blocks that follow it.
Graph graph_of(Index inputs, Index outputs, const Settings& settings) {
  constexpr double kEpsilon = 1e-5;  // PyTorch's
  const std::vector<Index>& widths = *settings.hidden;
  const Index depth = std::ssize(widths);
  const Index block = std::max<Index>(1, settings.residual);
  if ((settings.residual > 0 || settings.layer_norm) && depth <= block) {
    fail(MLP_ERROR_ARGUMENT, settings.residual > 0 ? concat("residual ", block) : "layer_norm",
         " needs at least ", block + 1, " hidden layers, since the first is outside the blocks");
  }
  Graph graph(inputs);
  const auto append_layers = [&](Range layers) {
    for (Index i = layers.begin; i < layers.end; ++i)
      graph.append({MLP_NODE_DENSE, {graph.last()}, widths[i], (*settings.activation)[i]});
  };
  append_layers(Range{0, depth}.chunk(0, 1));
  for (Index first = 1; first < depth; first += block) {
    const Range layers = Range{0, depth}.chunk(first, block);
    const Index start = graph.last();
    if (settings.layer_norm) graph.append({MLP_NODE_LAYER_NORM, {start}, 0, {}, kEpsilon});
    append_layers(layers);
    if (layers.size() != settings.residual) continue;
    if (graph[start].width != graph.outputs()) {
      fail(MLP_ERROR_ARGUMENT, "a skip connection cannot join hidden layers ", first, " and ",
           layers.end, ", counting from 1: they are ", graph[start].width, " and ", graph.outputs(),
           " wide");
    }
    graph.append({MLP_NODE_ADD, {start, graph.last()}, 0, {}, 1});
  }
  graph.append({MLP_NODE_DENSE, {graph.last()}, outputs, *settings.output_activation});
  return graph;
}

// An ensemble applies the link of its loss after the mean, so its members go without it.
Activation link_in(const Graph& graph, Loss loss) {
  return graph.output_activation().kind == link_of(loss) ? graph.output_activation() : Activation{};
}

Index append_member(Graph& ensemble, Graph member, Index inputs, const Activation& link) {
  if (link != Activation{}) member.remove_output_activation();
  return ensemble.append(member, inputs);
}

void append_mean(Graph& ensemble, std::vector<Index> members, const Activation& link) {
  ensemble.append({MLP_NODE_MEAN, std::move(members)});
  if (link != Activation{}) ensemble.append({MLP_NODE_ACTIVATION, {ensemble.last()}, 0, link});
}

// Takes `node` from the units of one scaling to those of another, unless they are the same.
Index append_rescaling(Graph& graph, Index node, const Scaling& from, const Scaling& to) {
  Node affine{MLP_NODE_AFFINE, {node}};
  bool changes = false;
  for (std::size_t i = 0; i < from.scale().size(); ++i) {
    affine.scale.push_back(from.scale()[i] / to.scale()[i]);
    affine.shift.push_back((from.offset()[i] - to.offset()[i]) / to.scale()[i]);
    changes |= affine.scale[i] != 1 || affine.shift[i] != 0;
  }
  return changes ? graph.append(std::move(affine)) : node;
}

void check_alike(const Model& first, const Model& other, Index number) {
  const Network& a = first.network;
  const Network& b = other.network;
  const auto require = [&](bool same, const char* what) {
    if (!same) fail(MLP_ERROR_DATA, "member ", number, " differs from member 0 in its ", what);
  };
  if (b.graph.has(MLP_NODE_MEAN)) fail(MLP_ERROR_DATA, "member ", number, " is an ensemble itself");
  require(a.inputs() == b.inputs(), "number of inputs");
  require(a.outputs() == b.outputs(), "number of outputs");
  require(a.task == b.task, "task");
  require(link_in(a.graph, first.loss()) == link_in(b.graph, other.loss()), "output activation");
  require(std::equal(a.schema.columns.begin(), a.schema.columns.end(), b.schema.columns.begin(),
                     b.schema.columns.end(),
                     [](const Column& one, const Column& two) {
                       return one.name == two.name && one.categories == two.categories;
                     }),
          "columns");
  require(a.schema.targets == b.schema.targets && a.schema.classes == b.schema.classes,
          "targets or classes");
  for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS})
    require(a.scaling[side].transforms() == b.scaling[side].transforms(), "transforms");
}

Model initialised(Graph graph, Settings settings) {
  Network network(std::move(graph), *settings.task, settings.precision);
  initialise(network, settings);
  Model model(std::move(network), std::move(settings));
  model.training->is_fresh = true;
  return model;
}

}  // namespace

Model create_model(Index inputs, Index outputs, Settings settings) {
  settle_task_and_loss(outputs, settings);
  settle_shape(inputs, settings);
  Graph member = graph_of(inputs, outputs, settings);
  if (settings.members.value_or(1) == 1) return initialised(std::move(member), std::move(settings));

  const Activation link = link_in(member, *settings.loss);
  Graph ensemble(inputs);
  std::vector<Index> members(*settings.members);
  for (Index& last : members) last = append_member(ensemble, member, 0, link);
  append_mean(ensemble, std::move(members), link);
  return initialised(std::move(ensemble), std::move(settings));
}

Model create_model(const Dataset& dataset, Settings settings) {
  const Rows& rows = dataset.rows;
  Index outputs = rows.targets.columns;
  if (rows.classes > 0) {
    if (rows.classes < 2) fail(MLP_ERROR_DATA, "the labels have only one class");
    // Two classes get two outputs as well, unless the one-output form is asked for.
    const bool one_output =
        settings.task == Task::binary || (settings.task != Task::multiclass && rows.classes == 2 &&
                                          settings.loss == Loss::binary_cross_entropy);
    if (settings.task == Task::regression || settings.task == Task::multilabel ||
        (one_output && rows.classes != 2)) {
      fail(MLP_ERROR_DATA, "the task ", name_of(*settings.task), " does not suit labels of ",
           rows.classes, " classes");
    }
    settings.task = one_output ? Task::binary : Task::multiclass;
    outputs = one_output ? 1 : rows.classes;
  } else if (outputs == 0) {
    fail(MLP_ERROR_DATA, "the dataset has neither labels nor targets");
  } else if (settings.task == Task::classification && outputs > 1 && !settings.loss) {
    settings.task = Task::multilabel;
  }
  // ReLU's derivatives are steps, which can follow no smooth ones.
  if (rows.derivatives.columns > 0 && !settings.activation) {
    settings.activation = {{{ActivationKind::silu}}};
    settings.chosen_automatically.insert("activation");
  }
  Model model =
      create_model(dataset.schema.inputs(rows.features.columns), outputs, std::move(settings));
  Schema schema = dataset.schema;
  // Columns of class probabilities are named after their classes.
  if (model.network.task == Task::multiclass && rows.classes == 0)
    schema.targets.swap(schema.classes);
  model.network.set_schema(std::move(schema));
  return model;
}

Model create_model(const Graph& graph, Settings settings) {
  if (graph.layers().empty()) fail(MLP_ERROR_ARGUMENT, "a network needs at least one dense layer");
  if (!settings.task && !settings.loss && graph.output_activation().kind == ActivationKind::softmax)
    settings.task = Task::multiclass;
  settle_task_and_loss(graph.outputs(), settings);
  describe_shape(graph, settings);
  return initialised(graph, std::move(settings));
}

Model create_ensemble(std::span<const Model* const> members) {
  const Model& first = *members.front();
  const Network& base = first.network;
  const Activation link = link_in(base.graph, first.loss());
  Graph graph(base.inputs());
  std::vector<Index> lasts;
  std::vector<double> values;
  Precision precision = Precision::float32;
  for (const Model* member : members) {
    check_alike(first, *member, std::ssize(lasts));
    const Network& own = member->network;
    const Index inputs =
        append_rescaling(graph, 0, base.scaling[MLP_INPUTS], own.scaling[MLP_INPUTS]);
    const Index outputs = append_member(graph, own.graph, inputs, link);
    lasts.push_back(
        append_rescaling(graph, outputs, own.scaling[MLP_OUTPUTS], base.scaling[MLP_OUTPUTS]));
    if (link != Activation{} && lasts.back() != outputs)
      fail(MLP_ERROR_DATA, "member ", lasts.size() - 1,
           " differs from member 0 in the scaling of its outputs");
    values.resize(graph.parameter_count());
    own.graph.read(own.parameters, &values[graph.parameter_count() - own.graph.parameter_count()]);
    precision = std::max(precision, own.precision());
  }
  append_mean(graph, std::move(lasts), link);

  Network network(std::move(graph), base.task, precision);
  network.graph.write(values.data(), network.parameters);
  network.schema = base.schema;
  network.scaling = base.scaling;
  network.scaling_is_final = {true, true};
  for (const Model* member : members) {
    for (Index i = 0; i < base.inputs(); ++i) {
      network.input_minimum[i] =
          std::min(network.input_minimum[i], member->network.input_minimum[i]);
      network.input_maximum[i] =
          std::max(network.input_maximum[i], member->network.input_maximum[i]);
    }
  }
  return {std::move(network), first.settings()};
}

}  // namespace mlp
