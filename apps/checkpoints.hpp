#pragma once

#include <optional>
#include <string>

#include "client/client.hpp"
#include "command.hpp"
#include "progress.hpp"

namespace mlp::app {

std::vector<Flag> checkpoint_flags();

// Where and when a run is saved. Until it has ended well, a run never writes over the model of an
// earlier one: if the output exists, checkpoints go to a file beside it, which the end removes.
// They move aside in the same way if another run saves under their name meanwhile.
class Checkpoints {
 public:
  // Throws unless all of the files may be written. `start` is the model that the run continues,
  // if any.
  Checkpoints(const Arguments& arguments, const mlp_model* start);

  [[nodiscard]] bool is_due(std::int64_t epoch) const;
  void save_periodic(const mlp_model* model);
  // These return the path that they wrote.
  const std::string& save_unfinished(const mlp_model* model);  // stopped, or not converged
  const std::string& save_finished(const mlp_model* model);
  // The file that this run's latest periodic checkpoint went to.
  [[nodiscard]] std::optional<std::string> latest() const;

 private:
  void save(const mlp_model* model, const std::string& path);

  std::string output_;
  std::string periodic_;
  std::string version_;  // of the file at `periodic_`, as this run found or left it
  int flags_;
  std::optional<int> every_;
  bool is_temporary_ = false;  // whether `periodic_` is ours to remove
  bool holds_this_run_ = false;
  Clock::time_point saved_at_ = Clock::now();
  double save_seconds_ = 0;
};

}  // namespace mlp::app
