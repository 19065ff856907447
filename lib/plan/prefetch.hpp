#pragma once

#include "data/selection.hpp"
#include "data/source.hpp"

namespace mlp::engine {

void prefetch_rows(const Rows& rows, const Selection& some);

// Prefetches the next tile's rows a few at a time between the products of the present one, so that
// the memory's latency hides behind arithmetic.
class Lookahead {
 public:
  void aim(const Rows* rows, const Selection& next);
  void advance() {
    ++calls_;
    if (done_ < next_.size()) prefetch();
  }

 private:
  void prefetch();

  const Rows* rows_ = nullptr;
  Selection next_;
  Index done_ = 0;
  Index pace_ = 0;   // rows a call
  Index calls_ = 0;  // during this tile, which the next will be like
};

}  // namespace mlp::engine
