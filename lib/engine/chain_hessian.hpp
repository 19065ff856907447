// Hessians of a plain chain, one sample at a time, for half the products of the general way. With T
// the derivatives of a layer's sums by the inputs, one input a row, a Hessian is the sum over the
// layers of T diag(adjoints * curvatures) T^T.
#pragma once

#include "engine/pass.hpp"

namespace mlp::engine::inline MLP_REAL {

class ChainHessian {
 public:
  // With fewer inputs its products are too small.
  static bool suits(const Graph& graph) {
    return graph.is_chain() && graph.inputs() >= 6 &&
           graph.output_activation().kind != ActivationKind::softmax;
  }
  // The memory that it needs, in Reals.
  static Index room(const Graph& graph);

  // For the pass's latest inner sweep.
  ChainHessian(const Pass& pass, const Real* parameters, Routing routing);

  // Valid until the next call.
  ConstMatrix of_row(Index row);

 private:
  void add_term(Index node, Index row, ConstMatrix sums, ConstMatrix transposed, bool accumulate);

  const Pass& pass_;
  const Graph& graph_ = pass_.graph();
  const Index inputs_ = graph_.inputs();
  const Real* parameters_;
  Multiplier multiplier_;
  Index top_ = graph_.last();  // the last layer with a curvature
  Matrix first_sums_, sums_, scaled_;
  Matrix first_transposed_, transposed_, hessian_;
};

}  // namespace mlp::engine::inline MLP_REAL
