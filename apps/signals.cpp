#include "signals.hpp"

#include <atomic>
#include <csignal>

namespace mlp::app {
namespace {

std::atomic<mlp_trainer*> listener = nullptr;
std::atomic<int> latest_signal = 0;

void on_signal(int number) {
  latest_signal = number;
  if (mlp_trainer* const trainer = listener) mlp_trainer_request_stop(trainer);
}

}  // namespace

StopOnSignal::StopOnSignal(mlp_trainer* trainer) {
  listener = trainer;
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGUSR1}) sigaction(number, &action, nullptr);
  // A closed terminal stops the run too, except under nohup.
  struct sigaction hang_up {};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

// The handlers stay, so that a repeated signal cannot change how the process ends.
StopOnSignal::~StopOnSignal() { listener = nullptr; }

int StopOnSignal::received() { return latest_signal; }

}  // namespace mlp::app
