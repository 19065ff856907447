// SOAP: Adam in the eigenbasis of Shampoo's two factors, G G^T and G^T G, where G is a layer's
// gradient with the bias as its last row.
#pragma once

#include <optional>

#include "blas/blas.hpp"
#include "core/real.hpp"
#include "formulas/update_rule.hpp"
#include "model/state.hpp"
#include "network/graph.hpp"

namespace mlp::engine::inline MLP_REAL {

class Soap {
 public:
  // Deals the layers among `workers`, and takes their memory.
  Soap(const Graph& graph, Index workers);

  [[nodiscard]] bool suits(const Graph& graph, Index workers) const {
    return graph.identity() == graph_identity_ && workers == std::ssize(workers_);
  }
  // Finds its arrays in `state`, or starts afresh there.
  void attach(TrainingState& state);
  // Step number `step`, from 1, on the layers of one worker.
  void update(Index worker, const Real* gradient, Real* parameters, const UpdateRule& rule,
              Index step);

 private:
  struct LayerState {
    Layer layer;
    bool is_dense;
    std::string name;
    Real* arrays = nullptr;
  };
  struct Scratch {
    std::vector<Index> layers;
    Buffer<Real> matrices;
    std::vector<std::pair<Real, Index>> order;
    std::optional<blas::Lapack<Real>> lapack;
  };
  class LayerStep;

  Index graph_identity_;
  std::vector<LayerState> layers_;
  std::vector<Scratch> workers_;
};

}  // namespace mlp::engine::inline MLP_REAL
