// A tile's Jacobians in the network's units, and losses on them.
#pragma once

#include "engine/pass.hpp"

namespace mlp::engine::inline MLP_REAL {

// A Jacobian takes a backward sweep for each output of each of its `nodes`, or a tangent sweep for
// each input, whichever are fewer.
inline Index jacobian_passes(const Graph& graph, Index nodes) {
  return std::min(graph.inputs(), nodes * graph.outputs());
}
inline bool goes_by_outputs(const Graph& graph, Index nodes) {
  return nodes * graph.outputs() <= graph.inputs();
}

// For each row of a tile, one output's derivatives by all inputs, or all outputs' by one input.
struct JacobianSlice {
  bool is_of_output;
  Index index;  // of that output or input
  kernels::Extent extent;
  ConstMatrix values;
  Matrix adjoints;  // for a loss's derivatives by the values, with zeros in the padding
};

// Calls visit(slice) over the Jacobians of `nodes`, after a forward sweep. With a `sink`, each
// visit fills the slice's adjoints, and the pass's next outer sweep completes their gradient.
template <class Visit>
void for_each_jacobian_slice(Pass& pass, std::span<const Index> nodes, const GradientSink* sink,
                             const Visit& visit) {
  const Graph& graph = pass.graph();
  const kernels::Extent of_inputs{pass.rows(), graph.inputs()};
  const kernels::Extent of_outputs{pass.rows(), graph.outputs()};
  if (goes_by_outputs(graph, std::ssize(nodes))) {
    for (const Index node : nodes) {
      for (Index output = 0; output < graph.outputs(); ++output) {
        pass.clear_adjoints(kInner);
        set_unit_rows(of_outputs, output, pass.seed(kInner, node));
        pass.backward(kInner, true);
        visit(JacobianSlice{true, output, of_inputs, pass.adjoints(kInner, 0), pass.tangents(0)});
        if (sink == nullptr) continue;
        pass.push_tangents(true);
        pass.add_second_order(sink);
      }
    }
    return;
  }
  for (Index input = 0; input < graph.inputs(); ++input) {
    set_unit_rows(of_inputs, input, pass.tangents(0));
    pass.push_tangents();
    pass.clear_adjoints(kInner);
    for (const Index node : nodes)
      visit(JacobianSlice{false, input, of_outputs, pass.tangents(node), pass.seed(kInner, node)});
    if (sink == nullptr) continue;
    pass.backward(kInner, false);
    pass.add_second_order(sink);
  }
}

inline bool counts_derivatives(const BatchSource& source, const Objective& objective) {
  return source.has_derivatives() && objective.derivative_weight > 0;
}

// As Pass::score, which must come first, for the source's derivatives.
double score_derivatives(Pass& pass, const BatchSource& source, const Selection& rows,
                         const Objective& objective, std::span<const Index> nodes, Real scale,
                         const GradientSink* sink);

}  // namespace mlp::engine::inline MLP_REAL
