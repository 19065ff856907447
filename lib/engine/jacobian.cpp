#include "engine/jacobian.hpp"

namespace mlp::engine::inline MLP_REAL {

double score_derivatives(Pass& pass, const BatchSource& source, const Selection& rows,
                         const Objective& objective, std::span<const Index> nodes, Real scale,
                         const GradientSink* sink) {
  const Graph& graph = pass.graph();
  // The targets of each slice make a padded matrix, and a row of all the slices lies together.
  const bool by_outputs = goes_by_outputs(graph, std::ssize(nodes));
  const Index width = padded(by_outputs ? graph.inputs() : graph.outputs());
  const Matrix targets{pass.derivative_targets(),
                       width * (by_outputs ? graph.outputs() : graph.inputs())};
  source.scale_derivatives(rows, targets, by_outputs ? width : 1, by_outputs ? 1 : width);

  const double factor = objective.derivative_weight /
                        static_cast<double>(graph.inputs() * graph.outputs() * std::ssize(nodes));
  double sum = 0;
  for_each_jacobian_slice(pass, nodes, sink, [&](const JacobianSlice& slice) {
    sum +=
        kernels::score_known(slice.extent, slice.values, targets.from(0, slice.index * width),
                             pass.row_weights(), static_cast<Real>(factor) * scale, slice.adjoints);
  });
  return factor * sum;
}

}  // namespace mlp::engine::inline MLP_REAL
