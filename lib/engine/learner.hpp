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
  // Keeps its plan and memory while the lessons stay alike.
  Outcome run(const Lesson& lesson);
  // For tests: the same with a given plan.
  Outcome run(const Lesson& lesson, const Plan& plan);

  // After a lesson without updates: the gradient of the batch's mean loss, laid out as Parameters.
  [[nodiscard]] const float* gradient() const { return room_.gradients.front().data(); }
  [[nodiscard]] const Plan& plan() const { return room_.plan; }

 private:
  Classroom room_;
  std::optional<TileSpec> prepared_;
  Index threads_ = 0;
};

}  // namespace mlp::engine
