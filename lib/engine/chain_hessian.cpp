#include "engine/chain_hessian.hpp"

namespace mlp::engine::inline MLP_REAL {
namespace {

// An odd number of lines, as in a pass.
Index wide_stride(const Graph& graph) {
  return graph.widest() <= 32 ? padded(graph.widest()) : padded(graph.widest()) | kLineValues;
}

}  // namespace

Index ChainHessian::room(const Graph& graph) {
  return 6 * padded(graph.inputs()) * wide_stride(graph);
}

ChainHessian::ChainHessian(const Pass& pass, const Real* parameters, Routing routing)
    : pass_(pass), parameters_(parameters), multiplier_{routing, {}} {
  while (top_ > 0 && !graph_[top_].activation.is_curved()) --top_;
  Real* next = pass.spare_reals();
  const Index size = room(graph_) / 6;
  for (Matrix* matrix : {&first_sums_, &sums_, &scaled_})
    *matrix = {(next += size) - size, wide_stride(graph_)};
  for (Matrix* matrix : {&first_transposed_, &transposed_, &hessian_})
    *matrix = {(next += size) - size, padded(inputs_)};

  const Layer& first = graph_[1].layer;
  Block::for_each_panel({0, first.outputs}, [&](Index column, Index count) {
    kernels::copy({inputs_, count}, first.weights(parameters, 0, column),
                  first_sums_.from(0, column));
  });
  kernels::transpose(first_sums_, inputs_, padded(first.outputs), first_transposed_);
  clear({inputs_, inputs_}, hessian_);
}

// Just the lower triangle, in bands of columns.
void ChainHessian::add_term(Index node, Index row, ConstMatrix sums, ConstMatrix transposed,
                            bool accumulate) {
  const Index width = graph_[node].width;
  kernels::multiply_three({inputs_, width}, sums, {pass_.adjoints(kInner, node).row(row), 0},
                          {pass_.curvatures(node).row(row), 0}, {}, scaled_);
  const Index band = inputs_ > 64 ? 2 * kLineValues : kLineValues;
  for (Index first = 0; first < inputs_; first += band) {
    multiplier_.multiply({width, band},
                         {scaled_.row(first), inputs_ - first, width, scaled_.stride},
                         transposed.from(0, first), padded(std::min(band, inputs_ - first)),
                         hessian_.from(first, first), accumulate);
  }
}

ConstMatrix ChainHessian::of_row(Index row) {
  bool has_terms = false;
  for (Index node = 1; node <= top_; ++node) {
    const Index width = graph_[node].width;
    const ConstMatrix sums = node == 1 ? first_sums_ : sums_;
    if (graph_[node].activation.is_curved()) {
      if (node > 1) kernels::transpose(sums, inputs_, padded(width), transposed_);
      add_term(node, row, sums, node == 1 ? first_transposed_ : transposed_, has_terms);
      has_terms = true;
    }
    if (node == top_) break;
    kernels::multiply_add({inputs_, width}, sums, {pass_.slopes(node).row(row), 0}, {}, scaled_);
    multiplier_.forward(pass_.block(node + 1), {scaled_.data, inputs_, width, scaled_.stride},
                        parameters_, sums_);
  }
  for (Index first = kLineValues; first < inputs_; first += kLineValues)
    kernels::transpose(hessian_.from(first, 0), std::min(kLineValues, inputs_ - first), first,
                       hessian_.from(0, first));
  return hessian_;
}

}  // namespace mlp::engine::inline MLP_REAL
