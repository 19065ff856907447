#include "train/settings.hpp"

#include <algorithm>

#include "train/auto/strategy.hpp"

namespace mlp::train {
namespace {

constexpr std::array kShapeOptions{"task",     "hidden",     "activation", "output_activation",
                                   "residual", "layer_norm", "members"};

const char* scale_option(mlp_side side) { return side == MLP_INPUTS ? "scale" : "target_scale"; }

// Puts the model's own network options back, after checking that any given ones agree with them.
void keep_network(const Settings& own, Settings& settings) {
  if (settings.task == Task::classification && own.task != Task::regression) settings.task.reset();
  if (settings.activation && settings.activation->size() == 1 && own.activation)
    settings.activation->resize(own.activation->size(), Activation(settings.activation->front()));
  for (const char* name : kShapeOptions) {
    const Option& option = find_option(name);
    const std::string given = option_text(option.get(settings));
    const std::string kept = option_text(option.get(own));
    if (given == kept) continue;
    if (given != "auto")
      fail(MLP_ERROR_ARGUMENT, "option ", name, " cannot become ", given,
           ": the model was made with ", kept);
    option.parse(settings, kept);
  }
  if (!settings.loss || (own.task == Task::binary && settings.loss == Loss::cross_entropy))
    settings.loss = own.loss;
}

// The weights depend on a scaling that is final.
void keep_scaling(const Network& network, const Settings& own, Settings& settings) {
  for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS}) {
    if (!network.scaling_is_final[side]) continue;
    std::optional<ScaleSpec>& spec = settings.scale_of(side);
    const bool stays_none = spec && spec->is_none() && network.scaling[side].is_identity();
    if (spec && spec != own.scale_of(side) && !stays_none) {
      fail(MLP_ERROR_ARGUMENT, "option ", scale_option(side), " cannot become ",
           option_text(find_option(scale_option(side)).get(settings)),
           ": the model has been trained or given a scaling, and its weights depend on that");
    }
    spec = own.scale_of(side);
  }
}

void refuse(bool contradiction, const char* why) {
  if (contradiction) fail(MLP_ERROR_ARGUMENT, why);
}

}  // namespace

Settings settings_for(const Network& network, const Settings& own, const Options& options) {
  Settings settings = options.over(own);
  keep_network(own, settings);
  keep_scaling(network, own, settings);
  check_output(settings, network.graph);

  const Optimizer optimizer = settings.optimizer;
  const ClassWeights& weights = settings.class_weights;
  const bool scales_targets = settings.target_scale && !settings.target_scale->is_none();
  refuse(settings.momentum > 0 && optimizer != Optimizer::sgd && optimizer != Optimizer::rmsprop,
         "momentum is for the optimizers sgd and rmsprop; Adam's is beta1");
  refuse(settings.nesterov && (optimizer != Optimizer::sgd || settings.momentum == 0),
         "nesterov needs the optimizer sgd and a momentum above 0");
  refuse(options.has("weight_decay") && settings.weight_decay > 0.0 && !decays_weights(optimizer),
         "weight_decay is for the optimizers adamw and soap; the others take l2");
  refuse(is_full_batch(optimizer) && (settings.dropout > 0 || settings.clip > 0),
         "the optimizers lbfgs and lm need exact gradients: they take neither dropout nor clip");
  refuse(
      optimizer == Optimizer::lm && settings.loss != Loss::mse && settings.loss != Loss::half_sse,
      "the optimizer lm is for the losses mse and half_sse");
  refuse(optimizer == Optimizer::lm && network.graph.has(MLP_NODE_MEAN),
         "the optimizer lm trains no ensembles");
  refuse(settings.label_smoothing > 0 && network.task == Task::regression,
         "label_smoothing is for classifiers");
  refuse((weights.balanced || !weights.given.empty()) && network.classes() == 0,
         "class_weights is for binary and multiclass models");
  refuse(scales_targets && (network.task != Task::regression || settings.loss == Loss::poisson),
         "target_scale is not for classifiers or the Poisson loss");
  refuse(settings.tolerance_scope == ToleranceScope::sample &&
             (settings.batch != 1 || is_full_batch(optimizer)),
         "a tolerance_scope of sample needs a batch of 1");
  if (!weights.given.empty() && std::ssize(weights.given) != network.classes()) {
    fail(MLP_ERROR_ARGUMENT, "there are ", weights.given.size(), " class_weights for ",
         network.classes(), " classes");
  }
  if (optimizer != own.optimizer) {
    // What was chosen for another optimizer goes, but a resumed run must hold out the same rows.
    auto split = settings.chosen_automatically.extract("validation");
    unsettle(settings);
    settings.chosen_automatically.insert(std::move(split));
  }
  return settings;
}

void check_changes_in_run(std::string_view name, std::string_view value) {
  static constexpr auto kFree =
      std::to_array<std::string_view>({"lr",          "schedule",         "decay_factor",
                                       "decay_every", "warmup",           "min_lr",
                                       "momentum",    "nesterov",         "beta1",
                                       "beta2",       "epsilon",          "dropout",
                                       "l2",          "weight_decay",     "clip",
                                       "epochs",      "patience",         "min_improvement",
                                       "tolerance",   "threads",          "label_smoothing",
                                       "huber_delta", "derivative_weight"});
  const std::string_view option = find_option(name).name;
  if (std::find(kFree.begin(), kFree.end(), option) == kFree.end())
    fail(MLP_ERROR_ARGUMENT, "option ", option,
         " cannot change during a run; these can: ", joined(kFree));
  if (folded(value) == "auto")
    fail(MLP_ERROR_ARGUMENT, "option ", option, " cannot become auto during a run");
}

void adopt_network_options(const Network& network, const Settings& from, Settings& to) {
  for (const char* name : kShapeOptions)
    find_option(name).parse(to, option_text(find_option(name).get(from)));
  to.precision = from.precision;
  for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS}) {
    if (network.scaling_is_final[side]) to.scale_of(side) = from.scale_of(side);
  }
}

bool check_derivatives_suit(const Settings& settings, const Rows& rows, const Group& group) {
  if (group.max(rows.derivatives.columns) == 0 || settings.derivative_weight == 0.0) return false;
  refuse(settings.task != Task::regression || settings.loss == Loss::poisson,
         "derivatives are for a regression, and not for the Poisson loss");
  refuse(settings.dropout > 0,
         "dropout would change the derivatives that are trained on: leave one of them out");
  return true;
}

}  // namespace mlp::train
