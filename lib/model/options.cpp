#include "model/options.hpp"

#include <limits>

namespace mlp {

namespace {

template <std::size_t kCount>
using NameList = std::array<std::string_view, kCount>;

}  // namespace

Names names_of(Init /*tag*/) {
  static constexpr NameList<5> kNames{"he", "glorot", "lecun", "unit_uniform", "siren"};
  return kNames;
}
Names names_of(Schedule /*tag*/) {
  static constexpr NameList<5> kNames{"constant", "step", "cosine", "plateau", "quadratic"};
  return kNames;
}
Names names_of(Order /*tag*/) {
  static constexpr NameList<3> kNames{"shuffled", "sequential", "sampled"};
  return kNames;
}
Names names_of(ToleranceScope /*tag*/) {
  static constexpr NameList<2> kNames{"epoch", "sample"};
  return kNames;
}
Names names_of(ScaleMethod /*tag*/) {
  static constexpr NameList<5> kNames{"none", "byte", "standard", "minmax", "robust"};
  return kNames;
}
Names names_of(EngineChoice /*tag*/) {
  static constexpr NameList<2> kNames{"auto", "blas"};
  return kNames;
}
Names names_of(Recipe /*tag*/) {
  static constexpr NameList<4> kNames{"none", "minibatch_sampled", "minibatch_sequential",
                                      "per_sample"};
  return kNames;
}

namespace {

// The numbers that an option takes, both ends included.
struct Bounds {
  double lowest = 0;
  double highest = std::numeric_limits<float>::max();
  const char* words = "0 or more";
};
constexpr Bounds kAny{-std::numeric_limits<double>::max(), std::numeric_limits<double>::max(), ""};
constexpr Bounds kPositive{std::numeric_limits<float>::min(), std::numeric_limits<float>::max(),
                           "above 0"};
constexpr Bounds kFraction{0, 1 - 1e-7, "at least 0 and below 1"};
constexpr Bounds kFactor{kPositive.lowest, 1, "above 0 and at most 1"};
constexpr Bounds kCount{0, MLP_MAX_ROWS, "from 0 to 2147483647"};
constexpr Bounds kPositiveCount{1, MLP_MAX_ROWS, "from 1 to 2147483647"};
constexpr Bounds kUpTo1024{0, MLP_MAX_THREADS, "from 0 to 1024"};
constexpr Bounds kPositiveUpTo1024{1, 1024, "from 1 to 1024"};

// read() and show() convert each type of setting from and to an option's value.

template <class Number>
Number within(Number value, const Bounds& bounds) {
  if (static_cast<double>(value) < bounds.lowest || static_cast<double>(value) > bounds.highest) {
    fail(MLP_ERROR_ARGUMENT, "must be ", bounds.words, ", not ", value);
  }
  return value;
}

void read(std::string_view text, const Bounds& bounds, double& value) {
  value = within(parse_real(text), bounds);
}
void read(std::string_view text, const Bounds& bounds, Index& value) {
  value = within(parse_integer(text), bounds);
}
void read(std::string_view text, const Bounds& /*bounds*/, bool& value) {
  static constexpr NameList<4> kNames{"false", "true", "0", "1"};
  value = find_name(kNames, text) % 2 == 1;
}
void read(std::string_view text, const Bounds& /*bounds*/, Activation& value) {
  value = Activation::parse(text);
}
template <class Enum>
requires std::is_enum_v<Enum>
void read(std::string_view text, const Bounds& /*bounds*/, Enum& value) {
  value = parse_name<Enum>(text);
}
template <class Item>
void read(std::string_view text, const Bounds& bounds, std::vector<Item>& items) {
  items.clear();
  if (folded(text) == "none") return;
  for (const std::string& item : list_items(text)) read(item, bounds, items.emplace_back());
}
void read(std::string_view text, const Bounds& bounds, ClassWeights& weights) {
  weights.balanced = folded(text) == "balanced";
  read(weights.balanced ? "none" : text, bounds, weights.given);
}
void read(std::string_view text, const Bounds& /*bounds*/, ScaleSpec& spec) {
  spec = {};
  // Not list_items(), since the letter case of a name may tell two columns apart.
  for (std::size_t begin = 0, end = 0; begin <= text.size(); begin = end + 1) {
    end = std::min(text.find(',', begin), text.size());
    const std::string_view item = text.substr(begin, end - begin);
    const Names methods = names_of(ScaleMethod{});
    if (const std::size_t equals = item.rfind('='); equals != std::string_view::npos) {
      const std::string_view value = item.substr(equals + 1);
      spec.by_column.emplace_back(item.substr(0, equals), folded(value) == "standard"
                                                              ? Transform{}
                                                              : Transform::parse(value));
    } else if (std::find(methods.begin(), methods.end(), folded(item)) != methods.end()) {
      spec.method = parse_name<ScaleMethod>(item);
    } else {
      try {
        spec.for_all = Transform::parse(item);
      } catch (const Error& error) {
        fail(error.status(), error.what(), "; the linear scalings are ", joined(methods));
      }
    }
  }
}
template <class Value>
void read(std::string_view text, const Bounds& bounds, std::optional<Value>& value) {
  value.reset();
  if (folded(text) != "auto") read(text, bounds, value.emplace());
}

OptionValue show(double value) { return value; }
OptionValue show(Index value) { return value; }
OptionValue show(bool value) { return value ? "true" : "false"; }
OptionValue show(const Activation& value) { return value.name(); }
template <class Enum>
requires std::is_enum_v<Enum> OptionValue show(Enum value) { return std::string(name_of(value)); }
template <class Item>
OptionValue show(const std::vector<Item>& items) {
  std::string text;
  for (const Item& item : items) text += (text.empty() ? "" : ",") + option_text(show(item));
  return text.empty() ? "none" : text;
}
OptionValue show(const ClassWeights& weights) {
  return weights.balanced ? "balanced" : show(weights.given);
}
OptionValue show(const ScaleSpec& spec) {
  std::string text = spec.for_all.is_none() ? "" : "," + spec.for_all.name();
  for (const auto& [column, transform] : spec.by_column)
    text += concat(",", column, "=", transform.name());
  return spec.method == ScaleMethod::standard && !text.empty() ? text.substr(1)
                                                               : concat(name_of(spec.method), text);
}
template <class Value>
OptionValue show(const std::optional<Value>& value) {
  return value ? show(*value) : "auto";
}

template <class Value>
Option option(const char* group, const char* name, Value Settings::*member,
              const char* default_text, std::string help, Bounds bounds = {}) {
  return {group,
          name,
          default_text,
          std::move(help),
          [=](Settings& settings, std::string_view text) { read(text, bounds, settings.*member); },
          [=](const Settings& settings) { return show(settings.*member); }};
}

template <class Enum>
std::string one_of(std::string_view lead = "") {
  return concat(lead, joined(names_of(Enum{})));
}

std::vector<Option> make_table() {
  using S = Settings;
  const char* const network = "Network";
  const char* const loss = "Loss";
  const char* const optimizer = "Optimizer";
  const char* const schedule = "Learning-rate schedule";
  const char* const regularisation = "Regularisation";
  const char* const epochs = "Batches and stopping";
  const char* const run = "Scaling and execution";
  return {
      option(network, "recipe", &S::recipe, "none",
             one_of<Recipe>("a published set of defaults: ")),
      option(network, "effort", &S::effort, "1",
             "multiplies the work that auto may spend; 0 is one short run with no trials",
             {0, 1e4, "from 0 to 10000"}),
      option(network, "task", &S::task, "auto", one_of<Task>()),
      option(network, "hidden", &S::hidden, "auto",
             "widths of the hidden layers, such as 256,128; or none", kPositiveCount),
      option(network, "activation", &S::activation, "auto",
             one_of<ActivationKind>("one for all hidden layers or one each: ") +
                 " (output only); leaky_relu:0.2, sine:30 and clip:0:6 set parameters"),
      option(network, "output_activation", &S::output_activation, "auto",
             "any activation; auto follows the loss"),
      option(network, "residual", &S::residual, "0",
             "a skip connection around every N hidden layers after the first", kUpTo1024),
      option(network, "layer_norm", &S::layer_norm, "false",
             "normalise before each residual block, or each hidden layer after the first"),
      option(network, "members", &S::members, "auto", "networks in an ensemble", kPositiveUpTo1024),
      option(network, "precision", &S::precision, "float32", one_of<Precision>("the arithmetic: ")),
      option(network, "init", &S::init, "auto",
             one_of<Init>("initial weights: ") + "; auto follows each activation"),

      option(loss, "loss", &S::loss, "auto", one_of<Loss>()),
      option(loss, "label_smoothing", &S::label_smoothing, "0",
             "fraction of each label spread over all classes", kFraction),
      option(loss, "huber_delta", &S::huber_delta, "1",
             "scaled error at which the Huber loss turns linear", kPositive),
      option(loss, "class_weights", &S::class_weights, "none",
             "balanced, or a weight for each class, such as 1,5"),
      option(loss, "derivative_weight", &S::derivative_weight, "auto",
             "of the derivatives' error; auto balances it with the values' by their spread"),

      option(optimizer, "optimizer", &S::optimizer, "auto", one_of<Optimizer>()),
      option(optimizer, "lr", &S::lr, "auto", "learning rate", kPositive),
      option(optimizer, "momentum", &S::momentum, "0", "for sgd and rmsprop", kFraction),
      option(optimizer, "nesterov", &S::nesterov, "false", "Nesterov's form of sgd's momentum"),
      option(optimizer, "beta1", &S::beta1, "auto", "decay of Adam's mean gradient", kFraction),
      option(optimizer, "beta2", &S::beta2, "auto", "decay of the mean squared gradient",
             kFraction),
      option(optimizer, "epsilon", &S::epsilon, "auto",
             "added to the root of the mean squared gradient", kPositive),
      option(optimizer, "lbfgs_memory", &S::lbfgs_memory, "10", "steps that L-BFGS remembers",
             kPositiveUpTo1024),

      option(schedule, "schedule", &S::schedule, "auto", one_of<Schedule>()),
      option(schedule, "decay_factor", &S::decay_factor, "0.5",
             "what step and plateau multiply the rate by", kFactor),
      option(schedule, "decay_every", &S::decay_every, "10",
             "epochs between decays (step), or without improvement before one (plateau)",
             kPositiveCount),
      option(schedule, "warmup", &S::warmup, "0", "epochs over which the rate first rises to lr",
             kCount),
      option(schedule, "min_lr", &S::min_lr, "0", "the rate never decays below this"),

      option(regularisation, "dropout", &S::dropout, "0",
             "fraction of hidden units dropped in training", kFraction),
      option(regularisation, "l2", &S::l2, "0",
             "adds l2/2 times the sum of squared weights to the mean loss"),
      option(regularisation, "weight_decay", &S::weight_decay, "auto",
             "adamw and soap shrink weights by lr times this each step"),
      option(regularisation, "clip", &S::clip, "0",
             "largest norm of the whole gradient; 0 is no limit"),

      option(epochs, "batch", &S::batch, "auto", "rows a step", kPositiveCount),
      option(epochs, "epochs", &S::epochs, "auto", "most passes over the data, in all",
             kPositiveCount),
      option(epochs, "order", &S::order, "shuffled", one_of<Order>("order of the rows: ")),
      option(epochs, "drop_last", &S::drop_last, "false",
             "leave out an epoch's incomplete last batch"),
      option(epochs, "validation", &S::validation, "auto",
             "fraction of the rows held out; 0 trains on every row", kFraction),
      option(epochs, "patience", &S::patience, "auto",
             "stop after this many epochs without improvement; 0 never stops early", kCount),
      option(epochs, "min_improvement", &S::min_improvement, "1e-4",
             "relative fall of the loss that counts as improvement", kFraction),
      option(epochs, "tolerance", &S::tolerance, "0",
             "stop when the training loss is within this; 0 is no target"),
      option(epochs, "tolerance_scope", &S::tolerance_scope, "epoch",
             "judge the tolerance on a whole epoch, or on each sample (batch 1)"),

      option(run, "scale", &S::scale, "auto",
             one_of<ScaleMethod>("scaling of the inputs: ") +
                 "; or first log, asinh or power:P, also by column, as in rho=log,T=log"),
      option(run, "target_scale", &S::target_scale, "auto", "the same for a regression's targets"),
      option(run, "seed", &S::seed, "0", "for initial weights, the split, the order and dropout",
             kAny),
      option(run, "threads", &S::threads, "0", "most threads to use; 0 leaves it to OpenMP",
             kUpTo1024),
      option(run, "engine", &S::engine, "auto", "blas sends every product to cblas_sgemm"),
  };
}

// The settings that each published recipe stands for; docs/recipes.md explains them.
std::map<std::string_view, std::string_view> recipe_options(Recipe recipe) {
  if (recipe == Recipe::none) return {};
  std::map<std::string_view, std::string_view> options{
      {"task", "multiclass"}, {"optimizer", "sgd"}, {"schedule", "constant"},
      {"validation", "0"},    {"patience", "0"},    {"order", "sequential"}};
  if (recipe == Recipe::per_sample) {
    options.insert({{"hidden", "10"},
                    {"activation", "sigmoid"},
                    {"output_activation", "sigmoid"},
                    {"loss", "half_sse"},
                    {"init", "unit_uniform"},
                    {"scale", "minmax"},
                    {"batch", "1"},
                    {"lr", "0.01"},
                    {"epochs", "1000"},
                    {"tolerance", "0.001"},
                    {"tolerance_scope", "sample"}});
    return options;
  }
  options.insert({{"hidden", "256"},
                  {"activation", "relu"},
                  {"init", "lecun"},
                  {"scale", "byte"},
                  {"batch", "10"},
                  {"lr", "0.1"},
                  {"epochs", "100"}});
  if (recipe == Recipe::minibatch_sampled) {
    options["order"] = "sampled";
  } else {
    options["schedule"] = "step";
    options["drop_last"] = "true";
  }
  return options;
}

}  // namespace

std::string option_text(const OptionValue& value) {
  return std::visit([](const auto& held) { return std::string(to_text(held)); }, value);
}

void Option::set(Settings& settings, std::string_view text) const {
  try {
    parse(settings, text);
    settings.chosen_automatically.erase(name);
  } catch (const Error& error) {
    fail(error.status(), "option ", name, ": ", error.what());
  }
}

std::span<const Option> option_table() {
  static const std::vector<Option> table = make_table();
  return table;
}

const Option& find_option(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Option& option : option_table()) names.emplace_back(option.name);
  try {
    return option_table()[find_name(names, name)];
  } catch (const Error& error) {
    fail(error.status(), "unknown option: ", error.what());
  }
}

const Settings& default_settings() {
  static const Settings defaults = [] {
    Settings settings;
    for (const Option& option : option_table()) option.set(settings, option.default_text);
    return settings;
  }();
  return defaults;
}

void Options::set(std::string_view name, std::string_view text) {
  const Option& option = find_option(name);
  Settings trial;
  option.set(trial, text);
  given_[option.name] = text;
}

Settings Options::over(Settings base) const {
  if (const auto recipe = given_.find("recipe"); recipe != given_.end()) {
    for (const auto& [name, text] : recipe_options(parse_name<Recipe>(recipe->second))) {
      find_option(name).set(base, text);
    }
  }
  for (const auto& [name, text] : given_) find_option(name).set(base, text);
  return base;
}

}  // namespace mlp
