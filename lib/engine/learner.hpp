// Training steps on a team of threads. All memory is taken before the first step.
#pragma once

#include "engine/lesson.hpp"
#include "engine/plan.hpp"
#include "engine/tile.hpp"

namespace mlp::engine {

// What the threads of a lesson share.
struct Classroom {
  struct alignas(128) Tally {
    double loss = 0;
    double squared_norm = 0;
  };

  Plan plan;
  std::vector<Tile> tiles;     // for each share
  std::vector<Tally> tallies;  // for each share
  // For each row group, if steps need whole gradients: a Parameters, and a line for the loss.
  std::vector<Buffer<float>> gradients;
  bool group_failed = false;
};

class Learner {
 public:
  Learner() = default;
  // Follows `plan` instead of making its own, for tests and tuning.
  explicit Learner(const Plan& plan) : given_plan_(plan) {}

  // Plans and takes memory, unless the last lesson was alike. It is all that can throw in run().
  void prepare(const Lesson& lesson);
  Outcome run(const Lesson& lesson);

  // After a lesson without updates: the gradient of the batch's mean loss, laid out as Parameters.
  [[nodiscard]] const float* gradient() const { return room_.gradients.front().data(); }
  [[nodiscard]] const Plan& plan() const { return room_.plan; }

 private:
  std::optional<Plan> given_plan_;
  Classroom room_;
  std::optional<TileSpec> prepared_;
  Index threads_ = 0;
};

}  // namespace mlp::engine
