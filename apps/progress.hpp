#pragma once

#include <chrono>
#include <cmath>
#include <cstdint>
#include <string>

namespace mlp::app {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Such as "35 ms", "4.2 s", "3 min 20 s" or "2 h 05 min".
std::string describe_time(double seconds);
// Such as "1.25M samples/s".
std::string describe_speed(double samples_per_second);

// Shows a run on stderr: as one line that is redrawn on a terminal, and as plain lines elsewhere.
class Progress {
 public:
  struct State {
    double epochs = 0;  // done, with the fraction of the present one
    std::int64_t epoch_limit = 0;
    double loss = NAN;
    double validation_loss = NAN;
    double samples_per_second = NAN;
    bool may_stop_early = false;
  };

  explicit Progress(std::int64_t epochs_before);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  // Whether it is time to show the run again. Epochs can take microseconds, so ask first.
  [[nodiscard]] bool is_due(double epochs) const;
  void show(const State& state);
  // Takes the bar away, so that other text can follow.
  void clear();

 private:
  bool on_terminal_;
  double epochs_before_;
  Clock::time_point start_ = Clock::now();
  double shown_at_ = 0;  // seconds after the start
  double shown_epochs_;
  bool has_bar_ = false;
};

}  // namespace mlp::app
