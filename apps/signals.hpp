#pragma once

#include <mlp/train.h>

namespace mlp::app {

// While it lives, SIGINT, SIGTERM and SIGUSR1 ask `trainer` to stop instead of ending the process.
// They do so however often they come, since schedulers and launchers repeat them.
class StopOnSignal {
 public:
  explicit StopOnSignal(mlp_trainer* trainer);
  StopOnSignal(const StopOnSignal&) = delete;
  StopOnSignal& operator=(const StopOnSignal&) = delete;
  ~StopOnSignal();

  // The latest signal's number, or 0.
  static int received();
};

}  // namespace mlp::app
