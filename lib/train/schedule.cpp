#include "train/schedule.hpp"

#include <cmath>
#include <numbers>

namespace mlp::train {

double scheduled_rate(const Settings& settings, const TrainingState& state, Index epoch) {
  const double peak = *settings.lr;
  const auto ratio = [](Index part, Index whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  if (epoch < settings.warmup) return peak * ratio(epoch + 1, settings.warmup + 1);
  const Index since = epoch - settings.warmup;
  const double floor = std::min(settings.min_lr, peak);
  const auto decayed = [&](Index times) {
    return std::max(floor, peak * std::pow(settings.decay_factor, times));
  };
  switch (*settings.schedule) {
    case Schedule::step: return decayed(since / settings.decay_every);
    case Schedule::plateau: return decayed(state.plateau_decays);
    case Schedule::cosine:
      return floor + (peak - floor) *
                         (1 + std::cos(std::numbers::pi *
                                       ratio(since, *settings.epochs - settings.warmup))) /
                         2;
    case Schedule::quadratic: {
      const double left = 1 - ratio(since, *settings.epochs - settings.warmup);
      return floor + (peak - floor) * left * left;
    }
    default: return peak;
  }
}

bool judge_epoch(const Settings& settings, double loss, TrainingState& state) {
  if (std::isinf(state.loss_to_beat) ||
      loss < state.loss_to_beat - settings.min_improvement * std::abs(state.loss_to_beat)) {
    state.loss_to_beat = loss;
    state.stale_epochs = 0;
    state.plateau_epochs = 0;
  } else {
    ++state.stale_epochs;
    if (++state.plateau_epochs > settings.decay_every) {
      ++state.plateau_decays;
      state.plateau_epochs = 0;
    }
  }
  const bool best = loss < state.best_loss;
  if (best) state.best_loss = loss;
  return best;
}

}  // namespace mlp::train
