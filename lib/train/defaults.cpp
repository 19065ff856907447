#include "train/defaults.hpp"

#include <algorithm>
#include <cmath>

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

// A number that reads well in a checkpoint.
double two_digits(double value) {
  if (value == 0) return 0;
  const double unit = std::pow(10, 1 - std::floor(std::log10(value)));
  return std::round(value * unit) / unit;
}

// Wider and deeper networks need shorter steps.
double tuned_rate(const Graph& graph) {
  const auto width = static_cast<double>(std::max<Index>(64, graph.widest()));
  const auto depth = static_cast<double>(
      std::max<Index>(3, std::ssize(graph.layers()) / std::ssize(graph.members())));
  return two_digits(0.01 * std::sqrt(64 / width * 3 / depth));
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

double usual_rate(const Settings& settings) {
  if (is_full_batch(settings.optimizer)) return 1;
  if (settings.optimizer == Optimizer::sgd)
    return (settings.task == Task::regression ? 0.02 : 0.1) * (1 - settings.momentum);
  return settings.optimizer == Optimizer::soap ? 3e-3 : 1e-3;
}

// docs/training.md gives these rules in words. Their constants were chosen on the sets that
// docs/performance.md names, and checked on others.
void settle_run(Settings& settings, const Network& network, Index rows, bool has_validation_set) {
  const auto settle = [&](const char* name, auto& setting, auto value) {
    if (setting) return;
    setting = value;
    settings.chosen_automatically.insert(name);
  };
  const auto count = static_cast<double>(std::max<Index>(rows, 1));
  const bool full_batch = is_full_batch(settings.optimizer);
  const bool tuned = !settings.lr && settings.optimizer == Optimizer::adamw;
  // With the length of the run free too, a short cosine run under weight decay beats early
  // stopping, and needs no rows held out.
  const bool planned =
      tuned && !settings.epochs && settings.schedule.value_or(Schedule::cosine) == Schedule::cosine;

  const auto root = static_cast<Index>(std::exp2(std::round(std::log2(count) / 2)));
  settle("batch", settings.batch,
         full_batch ? Index{MLP_MAX_ROWS} : std::clamp<Index>(root, 16, 256));
  const double steps = std::ceil(count / static_cast<double>(*settings.batch));
  // Rows cover a space of very few inputs densely, so there is more detail to learn and less noise.
  const double sparseness = std::min(1.0, static_cast<double>(network.inputs()) / 5);
  const double planned_epochs =
      std::max({10.0, 300 / steps, 45 * std::min(1.0, std::sqrt(1e4 / count))}) /
      std::max(0.5, sparseness);
  settle("epochs", settings.epochs,
         settings.warmup + (planned ? static_cast<Index>(planned_epochs) : Index{200}));
  settle("schedule", settings.schedule,
         planned ? Schedule::cosine
         : tuned ? Schedule::plateau
                 : Schedule::constant);
  settle("lr", settings.lr, tuned ? tuned_rate(network.graph) : usual_rate(settings));
  if (tuned) {
    settle("beta2", settings.beta2, 0.99);
    // The fewer the rows, the more an epoch shrinks the weights.
    const double per_epoch = 20 * std::min(1.0, std::pow(1000 / count, 0.7));
    settle("weight_decay", settings.weight_decay,
           two_digits(std::min(3.0, per_epoch / steps) * sparseness * sparseness));
  }

  const bool stops_early = settings.patience ? *settings.patience > 0 : !planned;
  double held_out =
      stops_early && rows >= (settings.patience ? 20 : 100) ? std::min(0.1, 1e4 / count) : 0;
  if (!stops_early && !settings.patience && rows >= 10000)
    held_out = std::min(0.05, 2000 / count);  // to report
  const bool validation_given = has_validation_set || settings.validation > 0.0;
  settle("validation", settings.validation, has_validation_set ? 0 : two_digits(held_out));
  const Index patience =
      settings.schedule == Schedule::cosine ? std::max<Index>(10, *settings.epochs / 2) : 25;
  settle("patience", settings.patience,
         validation_given || (stops_early && *settings.validation > 0) ? patience : 0);
}

void unsettle(Settings& settings) {
  while (!settings.chosen_automatically.empty()) {
    const auto name = settings.chosen_automatically.extract(settings.chosen_automatically.begin());
    find_option(name.value()).set(settings, "auto");
  }
}

}  // namespace mlp::train
