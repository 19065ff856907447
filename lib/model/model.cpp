#include "model/model.hpp"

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

}  // namespace

void check_output(const Settings& settings, const Layer& output) {
  if (!settings.task || settings.task == Task::classification || !settings.loss) {
    fail(MLP_ERROR_ARGUMENT, "a model needs a definite task and loss");
  }
  const Task task = *settings.task;
  const Loss loss = *settings.loss;
  if (task == Task::binary && output.outputs != 1) {
    fail(MLP_ERROR_ARGUMENT, "a binary model has one output, not ", output.outputs);
  }
  if (task == Task::multiclass && output.outputs < 2) {
    fail(MLP_ERROR_ARGUMENT, "a multiclass model needs at least two outputs");
  }
  if ((loss == Loss::cross_entropy && task != Task::multiclass) ||
      (loss == Loss::binary_cross_entropy && task == Task::regression) ||
      (loss == Loss::poisson && task != Task::regression)) {
    fail(MLP_ERROR_ARGUMENT, "the loss ", name_of(loss), " does not suit the task ", name_of(task));
  }
  // A classifier may leave its link out and predict logits.
  const ActivationKind kind = output.activation.kind;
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

Model::Model(Topology shape, Settings chosen)
    : topology(std::move(shape)),
      parameters(topology.storage_size()),
      settings(std::move(chosen)),
      input_scaling(topology.inputs()),
      output_scaling(topology.outputs()),
      input_minimum(topology.inputs(), std::numeric_limits<double>::infinity()),
      input_maximum(topology.inputs(), -std::numeric_limits<double>::infinity()) {
  const std::vector<Layer>& layers = topology.layers();
  check_output(settings, layers.back());
  settings.output_activation = layers.back().activation;
  settings.hidden.emplace();
  settings.activation.clear();
  for (const Layer& layer : std::span(layers).first(layers.size() - 1)) {
    settings.hidden->push_back(layer.outputs);
    settings.activation.push_back(layer.activation);
  }
}

void Model::set_schema(Schema names) {
  names.check_fits(std::ssize(names.columns), topology.outputs(), classes());
  if (const Index inputs = names.inputs(topology.inputs()); inputs != topology.inputs()) {
    fail(MLP_ERROR_ARGUMENT, "the schema's columns make ", inputs, " inputs, but the model has ",
         topology.inputs());
  }
  schema = std::move(names);
}

Model create_model(Index inputs, Index outputs, Settings settings) {
  const Task task = settle_task(outputs, settings);
  settings.task = task;
  // With one output the two cross-entropies are the same thing.
  if (!settings.loss || (task == Task::binary && settings.loss == Loss::cross_entropy)) {
    settings.loss = usual_loss(task);
  }

  std::vector<Index> widths = settings.hidden.value_or(usual_hidden(inputs));
  std::vector<Activation> activations = settings.activation;
  if (activations.size() == 1 || widths.empty()) {
    activations.resize(widths.size(), activations.empty() ? Activation{} : activations.front());
  }
  if (activations.size() != widths.size()) {
    fail(MLP_ERROR_ARGUMENT, "there are ", activations.size(), " activations for ", widths.size(),
         " hidden layers");
  }
  widths.insert(widths.begin(), inputs);
  widths.push_back(outputs);
  ActivationKind output = link_of(*settings.loss);
  if (output == ActivationKind::identity && task != Task::regression) {
    output = ActivationKind::sigmoid;
  }
  activations.push_back(settings.output_activation.value_or(Activation{output}));

  Model model(Topology(widths, activations), std::move(settings));
  initialise(model.topology, model.settings, model.parameters);
  return model;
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
  Model model =
      create_model(dataset.schema.inputs(rows.features.columns), outputs, std::move(settings));
  Schema schema = dataset.schema;
  // Columns of class probabilities are named after their classes.
  if (model.task() == Task::multiclass && rows.classes == 0) schema.targets.swap(schema.classes);
  model.set_schema(std::move(schema));
  return model;
}

}  // namespace mlp
