#pragma once

#include "core/real.hpp"
#include "engine/engine.hpp"

namespace mlp::engine::inline MLP_REAL {

// The gradient of the host's own loss, with the memory that it keeps between calls.
class HostGradient {
 public:
  // As Learner::add_host_gradient.
  void add(const BatchSource& source, const HostAdjoints& adjoints, Execution execution,
           Parameters& total);

 private:
  struct Worker {
    Buffer<Real> tile_gradient;
    Buffer<double> sum;  // except for the first worker, which adds to the total
  };
  std::vector<Worker> workers_;
};

}  // namespace mlp::engine::inline MLP_REAL
