#include "train/run.hpp"

#include <chrono>
#include <utility>

#include "train/full_batch.hpp"
#include "train/schedule.hpp"
#include "train/windows.hpp"

namespace mlp::train {
namespace {

using engine::Halt;

// Adds its lifetime to a total.
class Stopwatch {
 public:
  explicit Stopwatch(double& seconds) : seconds_(seconds) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  double& seconds_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

class Run {
 public:
  Run(Trainer& trainer, const RunData& data) : trainer_(trainer), data_(data) {
    record_.weights_were_set = false;
    record_.note_training();
  }

  StopReason run() {
    history_.stop_reason = StopReason::none;
    // An unfinished epoch starts again if it would now be cut differently.
    if (state_.batch != *settings_.batch || state_.windows != windows_.count()) clear_epoch();
    state_.batch = *settings_.batch;
    state_.windows = windows_.count();
    StopReason reason = reason_to_end();
    while (reason == StopReason::none) {
      const double rate = scheduled_rate(settings_, state_, history_.epochs());
      reason = is_full_batch(settings_.optimizer) ? iterate_on_all_rows() : descend(rate);
      if (reason == StopReason::stopped) {
        check_weights();
        if (!keeps_best() || history_.best_epoch == 0) publish();
        break;
      }
      end_epoch(rate);
      if (reason == StopReason::none) reason = reason_to_end();
      const StopReason by_rule = history_.stop_reason = reason;
      const bool stops = tell_host();
      if (by_rule == StopReason::none || by_rule == StopReason::epoch_limit)
        reason = reason_to_end();  // the host may have changed options
      if (stops && reason == StopReason::none) reason = StopReason::stopped;
    }
    history_.stop_reason = reason;
    hooks_.stop_requested = false;
    save_checkpoint();
    return reason;
  }

 private:
  [[nodiscard]] Objective objective() const { return objective_of(settings_, network_, true); }
  [[nodiscard]] bool keeps_best() const { return *settings_.patience > 0; }

  [[nodiscard]] StopReason reason_to_end() const {
    if (settings_.tolerance > 0 && settings_.tolerance_scope == ToleranceScope::epoch &&
        history_.epochs() > 0 && history_.loss.back() <= settings_.tolerance) {
      return StopReason::tolerance;
    }
    if (keeps_best() && state_.stale_epochs >= *settings_.patience)
      return StopReason::no_improvement;
    return history_.epochs() >= *settings_.epochs ? StopReason::epoch_limit : StopReason::none;
  }

  engine::Batches open_batches(Index window, Rows& rows) {
    const Stopwatch stopwatch(trainer_.report.seconds);
    const Window opened = windows_.open(history_.epochs(), window);
    rows = opened.rows;
    Selection order = opened.order;
    const Index total = group_.sum(order.size());
    const Index size = std::clamp<Index>(total, 1, *settings_.batch);
    if (settings_.order != Order::sampled || total == 0) return {order, size, total};

    const Index steps =
        std::lrint(static_cast<double>(total) / static_cast<double>(size));  // halves to even
    const Index own = ceil_div(size * order.size(), total);
    order = windows_.sample(history_.epochs(), window, steps, own);
    const Index drawn = group_.sum(own);
    return {order, drawn, steps * drawn};
  }

  // The steps between two looks at the stop flag.
  [[nodiscard]] Index steps_at_once(Index batch) const {
    const Index weights = engine::forward_cost(network_.graph);
    return std::max<Index>(1, kProductsBetweenStopChecks / (weights + 1000) / (batch + 8));
  }

  // One epoch of minibatch steps, or what is left of it.
  StopReason descend(double rate) {
    Index earlier = 0;  // batches in earlier windows
    for (Index window = 0; window < windows_.count(); ++window) {
      Rows rows;
      const engine::Batches batches = open_batches(window, rows);
      const BoundRows source = data_.training.bound(rows);
      engine::StepRequest request{source, settings_,     objective(), batches,
                                  {},     state_.latest, &state_,     rate};
      if (settings_.tolerance > 0 && settings_.tolerance_scope == ToleranceScope::sample)
        request.sample_tolerance = settings_.tolerance;

      const Range steps{0, settings_.drop_last ? batches.total / batches.size : batches.count()};
      while (state_.epoch_batches - earlier < steps.end) {
        if (state_.epoch_batches > 0 && tell_progress()) return StopReason::stopped;
        request.steps = steps.chunk(state_.epoch_batches - earlier, steps_at_once(batches.size));
        if (take_steps(request) == Halt::within_tolerance) return StopReason::tolerance;
      }
      earlier += steps.end;
    }
    return StopReason::none;
  }

  Halt take_steps(engine::StepRequest& request) {
    const Stopwatch stopwatch(trainer_.report.seconds);
    const engine::Outcome outcome = trainer_.run_steps(request);
    if (outcome.halt == Halt::not_finite) diverge("the loss is no longer finite");
    state_.steps += outcome.steps;
    state_.epoch_batches += outcome.steps;
    state_.epoch_loss_sum += outcome.loss_sum;
    state_.epoch_rows += static_cast<double>(outcome.rows);
    trainer_.report.samples += outcome.rows;
    return outcome.halt;
  }

  StopReason iterate_on_all_rows() try {
    const Stopwatch stopwatch(trainer_.report.seconds);
    if (!full_batch_) {
      const auto make =
          settings_.optimizer == Optimizer::lbfgs ? make_lbfgs : make_levenberg_marquardt;
      full_batch_ = make({trainer_, data_.training, windows_});
    }
    if (!std::isfinite(full_batch_->loss())) diverge("the loss is not finite");
    const StopReason reason = full_batch_->iterate();
    state_.epoch_loss_sum = full_batch_->loss();
    state_.epoch_rows = 1;
    return reason;
  } catch (const FullObjective::Interrupted&) {
    return StopReason::stopped;
  }

  // Gives the network the latest weights.
  void publish() {
    network_.parameters = state_.latest;
    if (state_.calibration != 1)
      network_.parameters =
          calibrated(network_.graph, std::move(network_.parameters), state_.calibration);
  }

  void end_epoch(double rate) {
    const double loss = state_.epoch_loss_sum / state_.epoch_rows;
    check_weights();
    check_growth(loss);
    double validation_loss = std::numeric_limits<double>::quiet_NaN();
    if (data_.validation) {
      const Parameters adjusted =
          state_.calibration == 1 ? Parameters()
                                  : calibrated(network_.graph, state_.latest, state_.calibration);
      validation_loss = trainer_.mean_loss(
          *data_.validation, adjusted.empty() ? state_.latest : adjusted, objective());
    }
    const double judged = data_.validation ? validation_loss : loss;
    if (!std::isfinite(judged)) diverge("the validation loss is not finite");
    history_.loss.push_back(loss);
    history_.validation_loss.push_back(validation_loss);
    history_.learning_rate.push_back(rate);
    clear_epoch();
    if (judge_epoch(settings_, judged, state_) || !keeps_best()) {
      publish();
      history_.best_epoch = history_.epochs();
    }
  }

  void clear_epoch() {
    state_.epoch_batches = 0;
    state_.epoch_loss_sum = 0;
    state_.epoch_rows = 0;
  }

  [[nodiscard]] double squared_weights() const {
    return trainer_.unified(
        trainer_.engine().dot(state_.latest, state_.latest, state_.latest.size()));
  }

  // No loss has yet seen what the last step did, so weights that have leapt are tried on the rows.
  void check_weights() {
    const double before = std::exchange(squared_weights_, squared_weights());
    if (squared_weights_ < 100 * before) return;
    if (!state_.latest.all_finite()) diverge("the weights are no longer finite");
    const double loss = trainer_.mean_loss(data_.training, state_.latest, objective());
    if (!std::isfinite(loss)) diverge("the loss is no longer finite");
    check_growth(loss);
  }

  // A stable loss can blow up and stay finite. It is held against the first epoch's or, in that
  // epoch, against that of the initial weights, which the model still has.
  void check_growth(double loss) {
    constexpr double kMostGrowth = 1000;
    if (loss < kMostGrowth) return;
    const double start = history_.epochs() > 0
                             ? history_.loss.front()
                             : trainer_.mean_loss(data_.training, network_.parameters, objective());
    if (loss > kMostGrowth * std::abs(start)) {
      diverge(concat("the loss grew from ", static_cast<float>(start), " to ",
                     static_cast<float>(loss)));
    }
  }

  [[noreturn]] void diverge(const std::string& symptom) {
    history_.stop_reason = StopReason::diverged;
    state_ = {};
    fail(MLP_ERROR_DIVERGED, "training diverged in epoch ", history_.epochs() + 1, ": ", symptom,
         ". Lower the learning rate (it was ", *settings_.lr,
         "), clip the gradient or scale the data");
  }

  // Runs a callback, and returns whether any process wants to stop.
  bool wants_stop(const std::function<bool()>& callback) {
    const bool stop = callback() || hooks_.stop_requested;
    std::array flags{stop ? 1.0 : 0.0, std::exchange(record_.weights_were_set, false) ? 1.0 : 0.0};
    group_.reduce(flags, MLP_MAX);
    if (flags[1] > 0) go_on_from_given_weights();
    return flags[0] > 0;
  }

  // What the run knew about its weights no longer holds.
  void go_on_from_given_weights() {
    trainer_.broadcast(network_.parameters);
    state_.latest = network_.parameters;
    state_.best_loss = state_.loss_to_beat = std::numeric_limits<double>::infinity();
    state_.calibration = 1;
    full_batch_.reset();
  }

  bool tell_progress() {
    const double rows = state_.epoch_rows;
    const double fraction = std::min(1.0, rows / static_cast<double>(data_.training.total));
    return wants_stop([&] {
      return hooks_.on_progress &&
             hooks_.on_progress(history_.epochs() + 1, fraction, state_.epoch_loss_sum / rows);
    });
  }

  bool tell_host() {
    return wants_stop([&] {
      const bool goes_on = history_.stop_reason == StopReason::none;  // or else the end saves
      if (goes_on && history_.epochs() % hooks_.checkpoint_epochs == 0) save_checkpoint();
      return hooks_.on_epoch && hooks_.on_epoch(history_.epochs(), history_.loss.back(),
                                                history_.validation_loss.back());
    });
  }

  void save_checkpoint() const {
    if (hooks_.save_checkpoint && group_.rank() == 0) hooks_.save_checkpoint();
  }

  Trainer& trainer_;
  const RunData& data_;
  Network& network_ = trainer_.network();
  Training& record_ = trainer_.training();
  const Running running_{record_};
  const Settings& settings_ = record_.settings;
  History& history_ = record_.history;
  TrainingState& state_ = record_.state;
  const Group& group_ = trainer_.group();
  Hooks& hooks_ = trainer_.hooks;
  Windows windows_{data_.training, settings_, group_};
  std::unique_ptr<FullBatchOptimizer> full_batch_;
  double squared_weights_ = squared_weights();
};

}  // namespace

StopReason run_epochs(Trainer& trainer, const RunData& data) { return Run(trainer, data).run(); }

}  // namespace mlp::train
