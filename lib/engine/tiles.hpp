// Rows through a network that does not change, a tile at a time, on several threads.
#pragma once

#include "core/float_mode.hpp"
#include "core/team.hpp"
#include "engine/engine.hpp"
#include "engine/pass.hpp"

namespace mlp::engine::inline MLP_REAL {

class Tiles {
 public:
  // `spec` needs neither rows nor routing. A tile takes `sweeps` times the work of a prediction.
  Tiles(const BatchSource& source, const Selection& rows, PassSpec spec, Index sweeps,
        Execution execution);

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index workers() const { return workers_; }

  struct Tile {
    Pass& pass;  // with the tile's inputs loaded
    Selection rows;
    Index number;
    Index worker;
  };

  template <class Work>
  void for_each(const Real* parameters, const Work& work) const {
    const auto take_tiles = [&](Index worker) {
      const Range own = workers_ == 1 ? Range{0, count_} : split(count_, worker, workers_);
      Pass& pass = passes_[worker];
      pass.use_parameters(parameters);
      for (Index number = own.begin; number < own.end; ++number) {
        const Selection rows = rows_.chunk(number * size_, size_);
        pass.load(source_, rows,
                  rows_.chunk((number + 1) * size_, number + 1 < own.end ? size_ : 0));
        work(Tile{pass, rows, number, worker});
      }
    };
    // A few denormals cost less than changing the floating-point mode.
    if (rows_.size() <= kFewRows && workers_ == 1) return take_tiles(0);
    run_team(workers_, [&](const Member& member) { member.for_each_share(take_tiles); });
  }

 private:
  const BatchSource& source_;
  Selection rows_;
  Index size_ = 1;
  Index count_ = 0;
  Index workers_ = 1;
  Pass* passes_ = nullptr;
};

// The threads that are worth waking for so many multiplications, in at most `parts` parts.
Index workers_for(Index multiplications, Index parts, Execution execution);

}  // namespace mlp::engine::inline MLP_REAL
