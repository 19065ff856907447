#include "train/defaults.hpp"

#include <bit>
#include <cmath>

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

void refuse(bool contradiction, const char* why) {
  if (contradiction) fail(MLP_ERROR_ARGUMENT, why);
}

}  // namespace

Settings settings_for(const Model& model, const Options& options) {
  Settings settings = options.over(model.settings);
  keep_network(model.settings, settings);
  check_output(settings, model.topology.layers().back());

  const Optimizer optimizer = settings.optimizer;
  const ClassWeights& weights = settings.class_weights;
  const bool scales_targets = settings.target_scale && settings.target_scale != ScaleMethod::none;
  refuse(settings.momentum > 0 && optimizer != Optimizer::sgd && optimizer != Optimizer::rmsprop,
         "momentum is for the optimizers sgd and rmsprop; Adam's is beta1");
  refuse(settings.nesterov && (optimizer != Optimizer::sgd || settings.momentum == 0),
         "nesterov needs the optimizer sgd and a momentum above 0");
  refuse(options.has("weight_decay") && settings.weight_decay > 0 && optimizer != Optimizer::adamw,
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
  // A rate that was settled for one optimizer is no good for another.
  if (optimizer != model.settings.optimizer && !options.has("lr") && !options.has("recipe"))
    settings.lr.reset();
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

void settle_run(Model& model, Index rows, bool has_validation_set) {
  Settings& settings = model.settings;
  const auto settle = [](auto& setting, auto value) {
    if (!setting) setting = value;
  };
  if (has_validation_set) settings.validation = 0;
  settle(settings.validation, rows >= 1000 ? 0.1 : 0.0);
  const bool validates = has_validation_set || *settings.validation > 0;
  settle(settings.lr, usual_rate(model));
  settle(settings.batch, Index{64});
  settle(settings.epochs, Index{200});
  settle(settings.patience, Index{validates ? 10 : 0});
  settle(settings.schedule, Schedule::constant);
}

}  // namespace mlp::train
