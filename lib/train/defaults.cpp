#include "train/defaults.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace mlp::train {
namespace {

// Puts the model's own network options back, after checking that any given ones agree with them.
void keep_network(const Settings& own, Settings& settings) {
  if (settings.task == Task::classification && own.task != Task::regression) settings.task.reset();
  if (settings.activation.size() == 1)
    settings.activation.resize(own.activation.size(), settings.activation[0]);
  for (const char* name : {"task", "hidden", "activation", "output_activation"}) {
    const Option& option = find_option(name);
    const std::string given = option_text(option.get(settings));
    const std::string kept = option_text(option.get(own));
    if (given != "auto" && given != kept) {
      fail(MLP_ERROR_ARGUMENT, "option ", name, " cannot become ", given,
           ": the model was made with ", kept);
    }
    option.set(settings, kept);
  }
  if (!settings.loss || (own.task == Task::binary && settings.loss == Loss::cross_entropy))
    settings.loss = own.loss;
}

// The weights depend on a scaling that is final.
void keep_scaling(const Model& model, Settings& settings) {
  for (const auto& [side, name, member] :
       {std::tuple{MLP_INPUTS, "scale", &Settings::scale},
        std::tuple{MLP_OUTPUTS, "target_scale", &Settings::target_scale}}) {
    if (!model.scaling_is_final[side]) continue;
    if (settings.*member && settings.*member != model.settings.*member) {
      fail(MLP_ERROR_ARGUMENT, "option ", name, " cannot become ", name_of(*(settings.*member)),
           ": the model has been trained or given a scaling, and its weights depend on that");
    }
    settings.*member = model.settings.*member;
  }
}

// A number that reads well in a checkpoint.
double two_digits(double value) {
  if (value == 0) return 0;
  const double unit = std::pow(10, 1 - std::floor(std::log10(value)));
  return std::round(value * unit) / unit;
}

// Wider and deeper networks need shorter steps.
double tuned_rate(const Topology& topology) {
  const auto width = static_cast<double>(std::max<Index>(64, topology.widest()));
  const auto depth = static_cast<double>(std::max<Index>(3, std::ssize(topology.layers())));
  return two_digits(0.01 * std::sqrt(64 / width * 3 / depth));
}

void refuse(bool contradiction, const char* why) {
  if (contradiction) fail(MLP_ERROR_ARGUMENT, why);
}

}  // namespace

Settings settings_for(const Model& model, const Options& options) {
  Settings settings = options.over(model.settings);
  keep_network(model.settings, settings);
  keep_scaling(model, settings);
  check_output(settings, model.topology.layers().back());

  const Optimizer optimizer = settings.optimizer;
  const ClassWeights& weights = settings.class_weights;
  const bool scales_targets = settings.target_scale && settings.target_scale != ScaleMethod::none;
  refuse(settings.momentum > 0 && optimizer != Optimizer::sgd && optimizer != Optimizer::rmsprop,
         "momentum is for the optimizers sgd and rmsprop; Adam's is beta1");
  refuse(settings.nesterov && (optimizer != Optimizer::sgd || settings.momentum == 0),
         "nesterov needs the optimizer sgd and a momentum above 0");
  refuse(
      options.has("weight_decay") && settings.weight_decay > 0.0 && optimizer != Optimizer::adamw,
      "weight_decay is for the optimizer adamw; the others take l2");
  refuse(optimizer == Optimizer::lbfgs && (settings.dropout > 0 || settings.clip > 0),
         "the optimizer lbfgs needs exact gradients: it takes neither dropout nor clip");
  refuse(settings.label_smoothing > 0 && model.task() == Task::regression,
         "label_smoothing is for classifiers");
  refuse((weights.balanced || !weights.given.empty()) && model.classes() == 0,
         "class_weights is for binary and multiclass models");
  refuse(scales_targets && (model.task() != Task::regression || settings.loss == Loss::poisson),
         "target_scale is not for classifiers or the Poisson loss");
  refuse(settings.tolerance_scope == ToleranceScope::sample &&
             (settings.batch != 1 || optimizer == Optimizer::lbfgs),
         "a tolerance_scope of sample needs a batch of 1");
  if (!weights.given.empty() && std::ssize(weights.given) != model.classes()) {
    fail(MLP_ERROR_ARGUMENT, "there are ", weights.given.size(), " class_weights for ",
         model.classes(), " classes");
  }
  if (optimizer != model.settings.optimizer) {
    // What was chosen for another optimizer goes, but a resumed run must hold out the same rows.
    auto split = settings.chosen_automatically.extract("validation");
    unsettle(settings);
    settings.chosen_automatically.insert(std::move(split));
  }
  return settings;
}

double usual_rate(const Model& model) {
  const Settings& settings = model.settings;
  switch (settings.optimizer) {
    case Optimizer::lbfgs: return 1;
    case Optimizer::sgd:
      return (model.task() == Task::regression ? 0.02 : 0.1) * (1 - settings.momentum);
    default: return 1e-3;
  }
}

// docs/training.md gives these rules in words. Their constants were chosen on the sets that
// docs/performance.md names, and checked on others.
void settle_run(Model& model, Index rows, bool has_validation_set) {
  Settings& settings = model.settings;
  const auto settle = [&](const char* name, auto& setting, auto value) {
    if (setting) return;
    setting = value;
    settings.chosen_automatically.insert(name);
  };
  const auto count = static_cast<double>(std::max<Index>(rows, 1));
  const bool full_batch = settings.optimizer == Optimizer::lbfgs;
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
  const double sparseness = std::min(1.0, static_cast<double>(model.topology.inputs()) / 5);
  const double planned_epochs =
      std::max({10.0, 300 / steps, 45 * std::min(1.0, std::sqrt(1e4 / count))}) /
      std::max(0.5, sparseness);
  settle("epochs", settings.epochs,
         settings.warmup + (planned ? static_cast<Index>(planned_epochs) : Index{200}));
  settle("schedule", settings.schedule,
         planned ? Schedule::cosine
         : tuned ? Schedule::plateau
                 : Schedule::constant);
  settle("lr", settings.lr, tuned ? tuned_rate(model.topology) : usual_rate(model));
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
