// What a run of training steps is given, and what comes of it.
#pragma once

#include <cmath>
#include <functional>

#include "model/settings.hpp"
#include "model/state.hpp"
#include "network/batch_source.hpp"

namespace mlp::engine {

// Rows cut into batches. In a group, each process gives to a batch in proportion to its rows.
struct Batches {
  Selection rows;   // this process's
  Index size = 0;   // of a batch, over the whole group
  Index total = 0;  // rows over the whole group

  [[nodiscard]] Index count() const { return ceil_div(total, size); }
  [[nodiscard]] Index size_of(Index step) const { return std::min(size, total - step * size); }
  [[nodiscard]] Selection local(Index step) const {
    return rows.chunk(boundary(step), boundary(step + 1) - boundary(step));
  }
  [[nodiscard]] Index most_local() const {
    return std::max<Index>(1,
                           total == 0 ? 0 : ceil_div(std::min(size, total) * rows.size(), total));
  }

 private:
  [[nodiscard]] Index boundary(Index step) const {
    const Index position = std::min(step * size, total);
    if (total == rows.size()) return position;
    return static_cast<Index>(static_cast<__int128_t>(position) * rows.size() / total);
  }
};

// The processes that take their steps together, as the engine needs them.
class GroupSums {
 public:
  virtual ~GroupSums() = default;

  [[nodiscard]] virtual Index rank() const = 0;
  // Whether their CPUs may get different weights from the same gradient. All then take rank 0's.
  [[nodiscard]] virtual bool rounds_differently() const = 0;
  // In place. Both return whether the exchange worked.
  [[nodiscard]] virtual bool try_sum(std::span<float> values) const noexcept = 0;
  [[nodiscard]] virtual bool try_sum(std::span<double> values) const noexcept = 0;
};

struct StepRequest {
  const BatchSource& source;
  const Settings& settings;
  Objective objective;
  Batches batches;
  Range steps;  // which of the batches
  Parameters& parameters;
  // The optimizer's; the caller counts the steps. Without it, the one batch's gradient is kept and
  // nothing drops out.
  TrainingState* state = nullptr;
  double rate = 0;
  double sample_tolerance = -std::numeric_limits<double>::infinity();
  const GroupSums* group = nullptr;
};

// Why a run of steps ended early. The batch that halts it changes no weight.
enum class Halt { none, not_finite, within_tolerance, group_failed };

struct Outcome {
  Index steps = 0;  // that changed the weights
  Index rows = 0;   // scored, over the whole group
  double loss_sum = 0;
  Halt halt = Halt::none;

  // Takes in a batch's summed loss, and returns whether its step may go ahead.
  bool admit(const StepRequest& request, Index batch_rows, double batch_loss) {
    if (!std::isfinite(batch_loss)) {
      halt = Halt::not_finite;
      return false;
    }
    rows += batch_rows;
    loss_sum += batch_loss;
    if (batch_loss <= request.sample_tolerance) {
      halt = Halt::within_tolerance;
      return false;
    }
    ++steps;
    return true;
  }
};

}  // namespace mlp::engine
