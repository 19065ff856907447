// docs/training.md gives these rules in words. Their constants were chosen on the sets that
// docs/performance.md names, and checked on others.
#include "train/auto/strategy.hpp"

#include <cmath>

#include "model/create.hpp"
#include "model/options.hpp"

namespace mlp::train {
namespace {

bool is_shape_option(const std::string& name) { return name == "hidden" || name == "activation"; }

// A number that reads well in a checkpoint.
double two_digits(double value) { return parse_real(to_text_with_digits(value, 2)); }

// Wider and deeper networks need shorter steps.
double tuned_rate(const Graph& graph) {
  const auto width = static_cast<double>(std::max<Index>(64, graph.widest()));
  const auto depth = static_cast<double>(
      std::max<Index>(3, std::ssize(graph.layers()) / std::ssize(graph.members())));
  return 0.01 * std::sqrt(64 / width * 3 / depth);
}

Index planned_batch(const Strategy& strategy, Index rows) {
  // SOAP's own work for a step is that of about a hundred rows.
  if (strategy.fits_closely)
    return strategy.length >= 16 && rows >= 4096 ? 256 : std::min<Index>(128, rows);
  const auto root =
      static_cast<Index>(std::exp2(std::round(std::log2(static_cast<double>(rows)) / 2)));
  return std::clamp<Index>(root, 16, 256) * (strategy.optimizer == Optimizer::soap ? 2 : 1);
}

// Rows cover a space of very few inputs densely, so there is more detail to learn and less noise.
double sparseness(const Network& network) {
  return std::min(1.0, static_cast<double>(network.inputs()) / 5);
}

class Settler {
 public:
  Settler(Settings& settings, const Network& network, Index rows, bool has_validation_set)
      : settings_(settings),
        network_(network),
        rows_(std::max<Index>(rows, 1)),
        has_validation_set_(has_validation_set) {}

  // As other libraries would: a constant rate, with early stopping.
  void conventionally() {
    const bool full_batch = is_full_batch(settings_.optimizer);
    settle("batch", settings_.batch, full_batch ? Index{MLP_MAX_ROWS} : planned_batch({}, rows_));
    settle("epochs", settings_.epochs,
           settings_.warmup + (settings_.optimizer == Optimizer::lm ? lm_iterations() : 200));
    settle("schedule", settings_.schedule, Schedule::constant);
    settle("lr", settings_.lr, usual_rate(settings_));
    hold_out(true, 0.1, 25);
  }

  void by(const Strategy& strategy, bool is_fresh) {
    const bool is_soap = settings_.optimizer == Optimizer::soap;
    settle("batch", settings_.batch, planned_batch(strategy, rows_));
    settle("epochs", settings_.epochs,
           settings_.warmup + planned_epochs(strategy, network_, rows_));
    settle("schedule", settings_.schedule,
           strategy.fits_closely ? Schedule::quadratic : Schedule::cosine);
    const double rate =
        is_adam(settings_.optimizer) ? tuned_rate(network_.graph) : usual_rate(settings_);
    settle("lr", settings_.lr, two_digits(rate * strategy.rate));
    if (is_adam(settings_.optimizer)) settle("beta2", settings_.beta2, 0.99);
    if (decays_weights(settings_.optimizer)) {
      // The fewer the rows, the more a run shrinks the weights. It does so by as much in all,
      // however long it is.
      const double steps = std::ceil(count_ / static_cast<double>(*settings_.batch));
      const double per_epoch = 20 * std::min(1.0, std::pow(1000 / count_, 0.7));
      const Index epochs = runs_out(*settings_.schedule)
                               ? *settings_.epochs
                               : planned_epochs(strategy, network_, rows_);
      const double stretch =
          static_cast<double>(epochs) / static_cast<double>(planned_epochs({}, network_, rows_));
      const double usual = std::min(3.0, per_epoch / steps) * std::pow(sparseness(network_), 2) /
                           std::max(1.0, stretch);
      settle("weight_decay", settings_.weight_decay,
             two_digits(std::min(0.2 / *settings_.lr,
                                 usual * strategy.decay / (is_soap ? strategy.rate : 1))));
    }
    // A schedule that ends at 0 is at its best last, unless it overfits.
    const Index patience =
        runs_out(*settings_.schedule)
            ? std::max<Index>(10, strategy.fits_closely ? *settings_.epochs : *settings_.epochs / 2)
            : 25;
    hold_out(!strategy.is_measured && is_fresh,
             strategy.fits_closely ? std::clamp(200 / count_, 0.02, 0.1) : 0.1, patience);
  }

 private:
  void settle(const char* name, auto& setting, auto value) {
    if (setting) return;
    setting = value;
    settings_.chosen_automatically.insert(name);
  }

  // About half a minute's worth on two cores.
  [[nodiscard]] Index lm_iterations() const {
    const auto size = static_cast<double>(network_.graph.parameter_count());
    const double work = size * size * (count_ * static_cast<double>(network_.outputs()) + size);
    return static_cast<Index>(std::clamp(1e12 / work, 20.0, 2000.0) *
                              std::max(0.1, settings_.effort));
  }

  void hold_out(bool by_default, double fraction, Index patience) {
    const bool stops_early = settings_.patience ? *settings_.patience > 0 : by_default;
    double held_out = stops_early && rows_ >= (settings_.patience ? 20 : 100)
                          ? std::min(fraction, 1e4 / count_)
                          : 0;
    if (!stops_early && !settings_.patience && rows_ >= 40000)
      held_out = 2000 / count_;  // to report
    const bool validation_given = has_validation_set_ || settings_.validation > 0.0;
    settle("validation", settings_.validation, has_validation_set_ ? 0 : two_digits(held_out));
    settle("patience", settings_.patience,
           validation_given || (stops_early && *settings_.validation > 0) ? patience : 0);
  }

  Settings& settings_;
  const Network& network_;
  const Index rows_;
  const double count_ = static_cast<double>(rows_);
  const bool has_validation_set_;
};

}  // namespace

Strategy usual_strategy(const Training& training) {
  Strategy strategy;
  if (!training.is_fresh) {  // a trained network should keep what it knows
    strategy.rate = 0.03;
    strategy.decay = 0;
  } else if (is_full_batch(training.settings.optimizer) &&
             training.settings.task == Task::regression) {
    strategy = {2, training.settings.optimizer == Optimizer::lm ? 20 : 64, ActivationKind::tanh};
  } else if (training.settings.activation && !training.settings.activation->empty()) {
    strategy.activation = training.settings.activation->back().kind;
  }
  return strategy;
}

bool has_open_shape(const Training& training) {
  const std::set<std::string>& chosen = training.settings.chosen_automatically;
  return training.is_fresh && std::any_of(chosen.begin(), chosen.end(), is_shape_option);
}

bool is_fully_given(const Training& training) {
  const Settings& settings = training.settings;
  const bool has_network = !training.is_fresh || !settings.chosen_automatically.contains("hidden");
  return settings.recipe != Recipe::none ||
         (has_network && settings.optimizer != Optimizer::automatic && settings.lr &&
          settings.batch && settings.epochs);
}

void reshape(Network& network, Training& training, const Strategy& strategy) {
  if (!has_open_shape(training)) return;
  Settings settings = training.settings;
  const bool has_blocks = settings.residual > 0 || settings.layer_norm;
  if (settings.chosen_automatically.contains("hidden") && strategy.depth && !has_blocks) {
    std::vector<Activation>& activations = *settings.activation;
    const bool is_uniform = std::equal(activations.begin() + (activations.empty() ? 0 : 1),
                                       activations.end(), activations.begin());
    // Given activations may say how many layers there are, and that there must be some.
    if (settings.chosen_automatically.contains("activation") ||
        (is_uniform && *strategy.depth > 0 && !activations.empty())) {
      settings.hidden = std::vector(*strategy.depth, strategy.width);
      activations.resize(1);
    }
  }
  if (settings.chosen_automatically.contains("activation")) {
    settings.activation =
        std::vector(settings.hidden->size(), Activation::parse(name_of(strategy.activation)));
    if (strategy.frequency > 0 && !settings.hidden->empty())
      settings.activation->front() = {ActivationKind::sine, strategy.frequency};
  }
  if (settings.hidden == training.settings.hidden &&
      settings.activation == training.settings.activation)
    return;
  Model made = create_model(network.inputs(), network.outputs(), std::move(settings));
  network.graph = std::move(made.network.graph);
  network.parameters = std::move(made.network.parameters);
  training.settings = std::move(made.settings());
  training.graph_identity = network.graph.identity();
}

Index planned_epochs(const Strategy& strategy, const Network& network, Index rows) {
  const auto count = static_cast<double>(std::max<Index>(rows, 1));
  const double steps = std::ceil(count / static_cast<double>(planned_batch({}, rows)));
  const double epochs =
      strategy.fits_closely
          ? std::max(5.0, std::clamp(30 * count, 3e4, 1.3e5) * strategy.length / count)
          : std::max({10.0, 300 / steps, 45 * std::min(1.0, std::sqrt(1e4 / count))}) /
                std::max(0.5, sparseness(network)) * strategy.length;
  return static_cast<Index>(std::clamp(epochs, 1.0, 1e9));
}

void settle_run(Training& training, const Network& network, const Strategy& strategy, Index rows,
                bool has_validation_set) {
  Settings& settings = training.settings;
  const bool is_conventional = is_fully_given(training) || is_full_batch(settings.optimizer);
  if (settings.optimizer == Optimizer::automatic) {
    settings.optimizer = strategy.optimizer;
    settings.chosen_automatically.insert("optimizer");
  }
  // Its two matrices then take 1 GB, and an iteration takes many seconds.
  constexpr Index kMostLmParameters = 8000;
  if (settings.optimizer == Optimizer::lm && network.graph.parameter_count() > kMostLmParameters) {
    fail(MLP_ERROR_LIMIT, network.graph.parameter_count(), " parameters are past the limit of ",
         kMostLmParameters, " for the optimizer lm: use smaller hidden layers, or soap");
  }
  Settler settler(settings, network, rows, has_validation_set);
  is_conventional ? settler.conventionally() : settler.by(strategy, training.is_fresh);
}

double usual_rate(const Settings& settings) {
  if (is_full_batch(settings.optimizer)) return 1;
  if (settings.optimizer == Optimizer::sgd)
    return (settings.task == Task::regression ? 0.02 : 0.1) * (1 - settings.momentum);
  return settings.optimizer == Optimizer::soap ? 3e-3 : 1e-3;
}

void unsettle(Settings& settings) {
  for (auto name = settings.chosen_automatically.begin();
       name != settings.chosen_automatically.end();) {
    const std::string& own = *name++;
    if (!is_shape_option(own)) find_option(own).set(settings, "auto");
  }
}

}  // namespace mlp::train
