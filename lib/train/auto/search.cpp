#include "train/auto/search.hpp"

#include <cmath>

#include "blas/blas.hpp"
#include "train/auto/trials.hpp"
#include "train/fit_scaling.hpp"
#include "train/settings.hpp"
#include "train/statistics.hpp"

namespace mlp::train {
namespace {

constexpr Index kLeastRows = 20;
constexpr double kCleanLoss = 0.02;  // for standardised targets

using Move = std::function<void(Strategy&)>;

// What the data and the options allow a search to vary.
struct Freedom {
  double effort;
  Index rows;  // in all
  Index inputs;
  bool has_soap;
  bool may_fit_closely;
  bool may_scale_plainly;
  bool may_weigh_inputs;
  bool may_rescale;
};

// A greedy search from the usual strategy. A change must gain enough to be more than chance.
class Search {
 public:
  Search(Trials& trials, const Freedom& freedom, const Strategy& start)
      : trials_(trials), free_(freedom), best_(start) {}

  // Returns the strategy for all rows; best() is the one that was measured.
  Strategy for_fresh_network() {
    Strategy linear = best_;
    linear.depth = 0;
    linear.decay = 0.1;
    if (free_.has_soap && free_.inputs <= 100) linear.optimizer = Optimizer::soap;
    const std::vector<Strategy> plain_runs{best_, with(best_, decay(4))};
    std::vector<Strategy> close_fits;
    if (free_.may_fit_closely) close_fits.push_back(close_fit(2, 2));
    if (free_.may_fit_closely && free_.inputs <= 3) close_fits.push_back(close_fit(10, 0.5));
    std::vector<Strategy> first = plain_runs;
    first.insert(first.end(), close_fits.begin(), close_fits.end());
    first.push_back(linear);
    trials_.run(first);
    const Strategy plain = best_of(plain_runs);

    // A close fit starts slowly, so data that looks clean gets a longer one in any case. It is the
    // dearest strategy and the least tame, so it must win clearly.
    std::optional<Strategy> close;
    if (free_.may_fit_closely) {
      best_ = best_of(close_fits);
      const bool looks_clean = loss(plain) < kCleanLoss || improves(best_, plain, 0.3);
      if (looks_clean && !improves(linear, plain, 0.3)) {
        const std::optional<Strategy> longest = lengthen();
        if (longest && improves(best_, plain, 0.5) && improves(best_, linear, 0.5)) return *longest;
      }
      close = best_;
    }
    best_ = plain;
    if (!close || !improves(*close, plain, 0.5)) tune_for_noise();
    if (close && improves(*close, best_, 0.02)) {
      best_ = *close;
      try_moves({decay(30), rate(0.5)}, 0.05);
    }
    // The simplest model wins a tie.
    if (improves(best_, linear, 0.15)) return measured(best_);
    const Strategy network = std::exchange(best_, linear);
    climb_decay();
    if (free_.may_scale_plainly) try_moves({plain_scaling()});
    if (improves(network, best_, 0.003)) best_ = network;
    return measured(best_);
  }

  // The gentlest run that does about as well as any is the one that forgets least.
  Strategy for_trained_network() {
    std::vector<Strategy> runs;
    for (const double rate : {0.003, 0.03, 0.2, 1.0})
      runs.push_back(with(best_, [=](Strategy& s) { s.rate = rate; }));
    if (free_.may_rescale) runs.push_back(with(runs[2], [](Strategy& s) { s.rescales = true; }));
    trials_.run(runs);
    best_ = runs.front();
    for (const Strategy& run : runs) {
      // Held-out rows that it has seen before, or predicts well already, say little about
      // forgetting.
      const bool matters = loss(best_) - loss(run) > least_gain_;
      if (matters && improves(run, best_, run.rescales ? 0.5 : 0.1)) best_ = run;
    }
    if (best_.rate > runs.front().rate) try_moves({length(4), [](Strategy& s) { s.decay = 1; }});
    return measured(best_);
  }

  void set_least_gain(double gain) { least_gain_ = gain; }
  [[nodiscard]] const Strategy& best() const { return best_; }

 private:
  static Strategy with(Strategy strategy, const Move& move) {
    move(strategy);
    return strategy;
  }
  static Strategy measured(const Strategy& strategy) {
    return with(strategy, [](Strategy& s) { s.is_measured = true; });
  }
  static Move decay(double factor) {
    return [=](Strategy& s) { s.decay *= factor; };
  }
  static Move rate(double factor) {
    return [=](Strategy& s) { s.rate *= factor; };
  }
  static Move length(double factor) {
    return [=](Strategy& s) { s.length *= factor; };
  }
  static Move plain_scaling() {
    return [](Strategy& s) { s.scales_plainly = true; };
  }

  // For data without noise. A sine in the first layer lets it learn fine detail much sooner.
  [[nodiscard]] Strategy close_fit(double frequency, double rate) const {
    const Index width = free_.effort < 3 ? 48 : free_.effort < 30 ? 64 : 96;
    return {4, width, ActivationKind::silu, frequency, Optimizer::soap, rate, 0.02, 1, true};
  }

  [[nodiscard]] double loss(const Strategy& strategy) const { return trials_.score(strategy).loss; }
  [[nodiscard]] bool improves(const Strategy& strategy, const Strategy& other, double gain) const {
    return std::isinf(loss(other)) ? loss(strategy) < loss(other)
                                   : loss(strategy) < loss(other) - gain * std::abs(loss(other));
  }

  [[nodiscard]] Strategy best_of(const std::vector<Strategy>& runs) const {
    return *std::min_element(runs.begin(), runs.end(), [&](const Strategy& a, const Strategy& b) {
      return loss(a) < loss(b);
    });
  }

  // Tries each move on the best strategy, then those that help together. Returns whether any
  // helped.
  bool try_moves(const std::vector<Move>& moves, double gain = 0.005) {
    std::vector<Strategy> moved;
    moved.reserve(moves.size() + 1);
    for (const Move& move : moves) moved.push_back(with(best_, move));
    trials_.run(moved);
    Strategy together = best_;
    for (std::size_t i = 0; i < moves.size(); ++i) {
      if (improves(moved[i], best_, gain)) moves[i](together);
    }
    if (together == best_) return false;
    trials_.run({&together, 1});
    moved.push_back(together);
    best_ = best_of(moved);
    return true;
  }

  void climb_decay() {
    for (int round = 0; round < 3 && try_moves({decay(4), decay(0.25)});) ++round;
  }

  void tune_for_noise() {
    climb_decay();
    std::vector<Move> moves{[](Strategy& s) {
      s.activation = s.activation == ActivationKind::relu ? ActivationKind::silu : s.activation;
    }};
    if (free_.may_weigh_inputs) {
      trials_.weigh_inputs_by(best_);
      moves.emplace_back([](Strategy& s) { s.weighs_inputs = true; });
    }
    if (free_.may_scale_plainly) moves.push_back(plain_scaling());
    if (free_.has_soap && free_.inputs <= 100) {
      moves.emplace_back([](Strategy& s) {
        s.optimizer = Optimizer::soap;
        s.length /= 2;
      });
    }
    try_moves(moves);
    try_moves({decay(2), decay(0.5)});
    // Each doubling of the effort pays for another round of dearer moves.
    const Move widen = [](Strategy& s) {
      s.width = s.depth ? 2 * s.width : 128;
      s.depth = s.depth.value_or(2);
    };
    for (int round = 1;
         round < std::log2(free_.effort) + 0.5 && try_moves({length(2), widen, rate(2), rate(0.5)});
         ++round)
      try_moves({decay(2), decay(0.5)});
  }

  // Tries runs four times as long while they pay and the effort lasts. If the held-out error is
  // still falling fast at the end, it returns a run that takes the rest of the effort.
  std::optional<Strategy> lengthen() {
    const double narrowness = 48 / static_cast<double>(best_.width);
    const double longest = free_.effort * narrowness * narrowness *
                           std::clamp(static_cast<double>(free_.rows) / 160, 24.0, 68.0);
    // Differences on clean data are large, so few folds tell them.
    trials_.limit_folds(2);
    bool falls_fast = true;
    for (bool is_first = true; falls_fast && (is_first || best_.length * 4 * 6 <= longest);
         is_first = false) {
      const Strategy before = best_;
      std::vector runs{with(best_, length(4))};
      if (trials_.folds() == 1) runs.push_back(with(runs[0], rate(2)));
      trials_.run(runs);
      for (const Strategy& run : runs) {
        if (improves(run, best_, best_ == before ? 0.03 : 0.4)) best_ = run;
      }
      falls_fast = improves(best_, before, 0.5);
    }
    if (!falls_fast) return std::nullopt;
    // Rows to stop by would cost a small set more than they save it.
    return with(best_, [&](Strategy& s) {
      const double stretch = std::max(1.0, longest / s.length);
      s.length *= stretch;
      s.rate /= std::pow(stretch, 0.4);  // a longer run ends better from a lower rate
      s.is_measured = free_.rows < 2000;
    });
  }

  Trials& trials_;
  const Freedom free_;
  Strategy best_;
  double least_gain_ = 0;
};

// The most rows of a sample on which a trial costs no more than the effort allows.
Index affordable_rows(const Trainer& trainer, const Subset& all) {
  constexpr double kMultiplications = 4e9;  // of all forward sweeps of a trial
  const auto per_row =
      static_cast<double>(engine::forward_cost(trainer.network().graph) + 1000) * 30;
  const double effort = trainer.settings().effort;
  const double rows = std::max(kMultiplications * effort / per_row,
                               static_cast<double>(all.total) * std::min(1.0, effort) / 30);
  const Index that_fit =
      rows_that_fit(all, static_cast<Index>(8e6 * std::clamp(effort, 1.0, 4.0)), trainer.group());
  return std::min(that_fit, static_cast<Index>(std::min(rows, 1e9)));
}

// Whether the rows lie where a network with this scaling has learnt nothing.
bool lies_far(const Scaling& own, const Scaling& fitted) {
  for (std::size_t i = 0; i < own.scale().size() && own.transforms() == fitted.transforms(); ++i) {
    const double spread = fitted.scale()[i] / own.scale()[i];
    if (std::abs(fitted.offset()[i] - own.offset()[i]) > 4 * std::abs(own.scale()[i]) || spread > 8)
      return true;
  }
  return false;
}

}  // namespace

Choice choose_strategy(Trainer& trainer, const Dataset& dataset, const Dataset* validation) {
  const Training& training = trainer.training();
  const Settings& given = training.settings;
  const Group& group = trainer.group();
  Choice choice{usual_strategy(training)};
  if (is_fully_given(training) || is_full_batch(given.optimizer)) return choice;
  const bool has_derivatives = check_derivatives_suit(given, dataset.rows, group);
  if (has_derivatives && choice.strategy.activation == ActivationKind::relu)
    choice.strategy.activation = ActivationKind::silu;
  // Images gain from a long run, and nothing from the search's choices for tables.
  const bool has_bytes = group.max(dataset.rows.features.type == MLP_UINT8 ? 0 : 1) == 0;
  if (given.effort == 0 && !has_bytes) return choice;

  Model start = trainer.model();
  Network& network = start.network;
  Subset all = checked_rows(network, dataset, *given.loss, group, "training");
  const Statistics inputs = statistics_of(all, MLP_INPUTS, {}, group);
  if (training.is_fresh && holds_images(all, inputs, group)) {
    choice.strategy.length = std::max(1.0, given.effort);
    choice.strategy.is_measured = true;
    return choice;
  }
  const Index rows = affordable_rows(trainer, all);
  if (given.effort == 0 || rows < std::min<Index>(all.total, 1000) || rows < kLeastRows)
    return choice;

  const auto fitted = [&](bool afresh, const std::optional<ScaleSpec>& of_inputs) {
    Network copy = network;
    Settings settings = given;
    if (afresh) reopen_scaling(copy, settings);
    if (of_inputs) settings.scale = of_inputs;
    fit_scaling(copy, settings, all, inputs, group);
    return copy.scaling;
  };
  const bool is_open = !network.scaling_is_final[MLP_INPUTS] && !given.scale && !has_derivatives;
  Trials::Scalings scalings{fitted(false, {}), network.scaling, Scaling()};
  if (!training.is_fresh) scalings.refitted = fitted(true, {});
  if (is_open) scalings.plain_inputs = fitted(false, ScaleSpec{})[MLP_INPUTS];
  const bool has_soap =
      (given.optimizer == Optimizer::automatic || given.optimizer == Optimizer::soap) &&
      group.max(blas::is_available() ? 0 : 1) == 0;
  const Freedom freedom{given.effort,
                        all.total,
                        network.inputs(),
                        has_soap,
                        network.task == Task::regression && network.inputs() <= 256 &&
                            (has_soap || given.optimizer != Optimizer::automatic),
                        is_open && !(scalings.plain_inputs == scalings.usual[MLP_INPUTS]),
                        is_open && network.inputs() > 3,
                        !training.is_fresh && !has_derivatives &&
                            (lies_far(scalings.usual[0], scalings.refitted[0]) ||
                             lies_far(scalings.usual[1], scalings.refitted[1]))};
  network.scaling = scalings.usual;
  if (has_derivatives && !given.derivative_weight)
    start.settings().derivative_weight = balanced_derivative_weight(all, group);

  Sample sample;
  const Index training_rows = sample.add(all, rows, given.seed, group).size();
  about_validation(true, [&] {
    if (validation == nullptr) return;
    const Subset held_out = checked_rows(network, *validation, *given.loss, group, "validation");
    statistics_of(held_out, MLP_INPUTS, {}, group);
    check_domains(held_out, given, group);
    sample.add(held_out, ceil_div(rows, 2), given.seed, group);
  });
  const bool classifies = network.task != Task::regression;
  // How sure a network gets depends on its rows and its epochs, so a trial must be like the run.
  const bool calibrates =
      training.is_fresh && !given.epochs && given.tolerance == 0 && 2 * training_rows > all.total;
  Trials trials(trainer, std::move(start), std::move(scalings), std::move(sample), training_rows,
                calibrates);
  Search search(trials, freedom, choice.strategy);
  search.set_least_gain(classifies ? 0.02 : 0);
  choice.strategy = training.is_fresh ? search.for_fresh_network() : search.for_trained_network();
  const Trials::Score score = trials.score(search.best());
  if (choice.strategy.weighs_inputs) choice.input_weights = trials.input_weights();
  choice.calibration = score.calibration;
  choice.held_out_loss = score.loss;
  choice.trials = trials.describe();
  return choice;
}

}  // namespace mlp::train
