#include "kernels/row.hpp"

#include "formulas/targets.hpp"
#include "kernels/products.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/row.cpp"
#include <hwy/foreach_target.h>

#include "kernels/gather-inl.hpp"
#include "kernels/loss-inl.hpp"
#include "kernels/sweeps-inl.hpp"
#include "kernels/tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::inline MLP_REAL::HWY_NAMESPACE {
namespace {

using kernels::RowStep;
using kernels::RowTrace;

constexpr Index whole_vectors(Index columns) { return (columns + kLanes - 1) & ~(kLanes - 1); }

HWY_INLINE void gather_one(const ArrayView& from, Index row, const Scaling& scaling, Real* to) {
  if (HWY_UNLIKELY(scaling.has_transforms()))
    return kernels::gather(from, {nullptr, {row, row + 1}}, scaling, {to, 0});
  with_type(from.type, [&]<class T>(T) HWY_ATTR {
    gather_row(from.row<T>(row), from.columns, scaling.tables(), to);
  });
}

// A layer of one vector goes from the product to the activation in registers. Its padding past that
// vector is not written.
template <int kOrder>
HWY_INLINE void forward_layer(const Layer& layer, const Activation& activation,
                              const Real* parameters, const Real* inputs,
                              const kernels::Curves& to) {
  const Index columns = padded(layer.outputs);
  const Product product{
      1,         columns, layer.inputs, inputs, 0, 1, {parameters + layer.weight_offset, columns},
      to.values, false};
  const Real* const bias = parameters + layer.bias_offset;
  if (layer.outputs <= kLanes) {
    multiply_tile<1, 1, 4>(product, 0, 0);
    activate_tile<kOrder>(activation, {1, kLanes}, to.values, bias, to);
  } else {
    multiply_row(product);
    activate_tile<kOrder>(activation, {1, whole_vectors(layer.outputs)}, to.values, bias, to);
  }
}

template <int kOrder>
HWY_INLINE void forward_chain(const Graph& graph, const Real* parameters, bool link,
                              RowTrace& trace) {
  static constexpr Activation kIdentity;
  const Index last = graph.last();
  for (Index node = 1; node <= last; ++node) {
    forward_layer<kOrder>(
        graph[node].layer, node == last && !link ? kIdentity : graph[node].activation, parameters,
        trace.values[node - 1],
        {{trace.values[node], 0}, {trace.slopes[node], 0}, {trace.curvatures[node], 0}});
  }
}

// Takes a node's adjoints through its activation into `deltas`, and on to its source if that is
// wanted.
HWY_INLINE void backward_layer(const Layer& layer, const Real* parameters, Index node, bool goes_on,
                               RowTrace& trace, Real* deltas) {
  const Index columns = whole_vectors(layer.outputs);
  for (Index at = 0; at < columns; at += kLanes)
    store(load(trace.adjoints[node] + at) * load(trace.slopes[node] + at), deltas + at);
  for (Index at = columns; at < padded(columns); at += kLanes) store(zero(), deltas + at);
  if (!goes_on) return;
  const ConstMatrix weights{parameters + layer.weight_offset, padded(columns)};
  for (Index at = 0; at < layer.inputs; at += kLanes)
    store(dot_rows_from(deltas, weights, at, layer.inputs, columns), trace.adjoints[node - 1] + at);
}

// weights += inputs^T deltas, and the same for the bias.
HWY_INLINE void learn_layer(const Layer& layer, const Real* inputs, const Real* deltas,
                            Real* parameters) {
  const Index columns = padded(layer.outputs);
  const Index rows = layer.inputs;
  Real* const bias = parameters + layer.bias_offset;
  for_each_run<kChains>(0, columns, [&](auto vectors, Index column) HWY_ATTR {
    Vec steps[vectors()];
    const auto add_to = [&](Real* to, Vec factor) HWY_ATTR {
      unrolled<vectors()>([&](int v) HWY_ATTR {
        store(hn::MulAdd(factor, steps[v], load(to + v * kLanes)), to + v * kLanes);
      });
    };
    unrolled<vectors()>([&](int v) HWY_ATTR { steps[v] = load(deltas + column + v * kLanes); });
    Real* const weights = parameters + layer.weight_offset + column;
    for (Index row = 0; row < rows; ++row) add_to(weights + row * columns, all(inputs[row]));
    add_to(bias + column, all(1));
  });
}

}  // namespace

HWY_FLATTEN bool predict_row(const Network& network, const ArrayView& x, const MutableArray& y) {
  alignas(64) Real slots[kernels::kMostRowSlots][kPanelWidth];
  const std::span nodes(network.graph.nodes());
  const Real* const parameters = network.parameters.data<Real>();
  gather_one(x, 0, network.scaling[MLP_INPUTS], slots[0]);
  Real* to = nullptr;
  for (const Node& node : nodes.subspan(1)) {
    const Real* const from = slots[node.source_slot];
    to = slots[node.slot];
    if (HWY_LIKELY(node.kind == MLP_NODE_DENSE)) {
      forward_layer<0>(node.layer, node.activation, parameters, from, {{to, 0}});
    } else if (node.kind == MLP_NODE_ACTIVATION) {
      activate_tile<0>(node.activation, {1, whole_vectors(node.width)}, {from, 0}, nullptr,
                       {{to, 0}});
    } else {
      const Real* const second = slots[nodes[node.sources[1]].slot];
      for (Index at = 0; at < node.width; at += kLanes)
        store(hn::MulAdd(constant(node.constant), load(second + at), load(from + at)), to + at);
    }
  }
  if (nodes.back().activation.kind == ActivationKind::softmax) softmax_in_place(to, y.columns);
  const Scaling& scaling = network.scaling[MLP_OUTPUTS];
  return y.type == MLP_FLOAT32 ? scatter_row(to, y.columns, scaling, y.row<float>(0))
                               : scatter_row(to, y.columns, scaling, y.row<double>(0));
}

HWY_FLATTEN void trace_row(const Network& network, const ArrayView& x, Index row,
                           bool with_curvatures, RowTrace& trace) {
  gather_one(x, row, network.scaling[MLP_INPUTS], trace.values[0]);
  const Real* const parameters = network.parameters.data<Real>();
  if (with_curvatures) return forward_chain<2>(network.graph, parameters, true, trace);
  forward_chain<1>(network.graph, parameters, true, trace);
}

HWY_FLATTEN void backward_row(const Network& network, Index output, RowTrace& trace) {
  const Graph& graph = network.graph;
  for (Index at = 0; at < graph.outputs() && output >= 0; at += kLanes)
    store(unit_vector(output - at), trace.adjoints[graph.last()] + at);
  alignas(64) Real deltas[kPanelWidth];
  for (Index node = graph.last(); node > 0; --node)
    backward_layer(graph[node].layer, network.parameters.data<Real>(), node, true, trace, deltas);
}

// With T the derivatives of a layer's sums by the inputs, one input a row, the Hessian is the sum
// over the layers of T diag(adjoints * curvatures) T^T.
HWY_FLATTEN void hessian_row(const Network& network, const RowTrace& trace, Matrix hessian) {
  const Graph& graph = network.graph;
  const Real* const parameters = network.parameters.data<Real>();
  const Index inputs = graph.inputs();
  Index top = graph.last();
  while (top > 0 && !graph[top].activation.is_curved()) --top;
  for (Index at = 0; at < inputs * hessian.stride; at += kLanes) store(zero(), hessian.data + at);

  alignas(64) Real memory[2][kernels::kMostHessianInputs * kPanelWidth];
  alignas(64) Real weighted[kPanelWidth];
  ConstMatrix sums{parameters + graph[1].layer.weight_offset, padded(graph[1].width)};
  for (Index node = 1; node <= top; ++node) {
    const Index columns = whole_vectors(graph[node].width);
    const Matrix values{memory[0], sums.stride};
    for (Index i = 0; i < inputs; ++i) {
      for (Index at = 0; at < columns; at += kLanes) {
        const Vec tangent = load(sums.row(i) + at);
        store(tangent * load(trace.adjoints[node] + at) * load(trace.curvatures[node] + at),
              weighted + at);
        store(tangent * load(trace.slopes[node] + at), values.row(i) + at);
      }
      for (Index at = 0; at <= i; at += kLanes)
        store(load(hessian.row(i) + at) + dot_rows_from(weighted, sums, at, inputs, columns),
              hessian.row(i) + at);
    }
    if (node == top) break;
    const Layer& next = graph[node + 1].layer;
    const Matrix product{memory[1], padded(next.outputs)};
    kernels::multiply_direct({inputs,
                              product.stride,
                              next.inputs,
                              values.data,
                              values.stride,
                              1,
                              {parameters + next.weight_offset, product.stride},
                              product,
                              false});
    sums = product;
  }
  for (Index i = 0; i < inputs; ++i) {
    for (Index j = 0; j < i; ++j) hessian.row(j)[i] = hessian.row(i)[j];
  }
}

HWY_FLATTEN Real score_row(const RowStep& step, Index row, std::int32_t hot_output, Real weight,
                           RowTrace& trace) {
  const Network& network = step.network;
  const Index last = network.graph.last();
  const bool labelled = step.rows.classes > 0;
  alignas(64) Real targets[kPanelWidth];
  gather_one(step.rows.features, row, network.scaling[MLP_INPUTS], trace.values[0]);
  if (!labelled) gather_one(step.rows.targets, row, network.scaling[MLP_OUTPUTS], targets);
  forward_chain<1>(network.graph, step.parameters, step.link, trace);
  const kernels::Answers answers{labelled ? &hot_output : nullptr, {targets, 0}, &weight};
  const Scorer scorer{step.objective, {1, network.outputs()},   {trace.values[last], 0}, answers,
                      -step.rate,     {trace.adjoints[last], 0}};
  return sum_of(scorer.run());
}

HWY_FLATTEN void descend_row(const RowStep& step, RowTrace& trace) {
  const Graph& graph = step.network.graph;
  alignas(64) Real deltas[kPanelWidth];
  for (Index node = graph.last(); node > 0; --node) {
    backward_layer(graph[node].layer, step.parameters, node, node > 1, trace, deltas);
    learn_layer(graph[node].layer, trace.values[node - 1], deltas, step.parameters);
  }
}

}  // namespace mlp::inline MLP_REAL::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mlp {

HWY_EXPORT(predict_row);
HWY_EXPORT(trace_row);
HWY_EXPORT(backward_row);
HWY_EXPORT(hessian_row);
HWY_EXPORT(score_row);
HWY_EXPORT(descend_row);

bool kernels::predict_row(const Network& network, const ArrayView& x, const MutableArray& y) {
  return HWY_DYNAMIC_DISPATCH(predict_row)(network, x, y);
}
void kernels::trace_row(const Network& network, const ArrayView& x, Index row, bool with_curvatures,
                        RowTrace& trace) {
  HWY_DYNAMIC_DISPATCH(trace_row)(network, x, row, with_curvatures, trace);
}
void kernels::backward_row(const Network& network, Index output, RowTrace& trace) {
  HWY_DYNAMIC_DISPATCH(backward_row)(network, output, trace);
}
void kernels::hessian_row(const Network& network, const RowTrace& trace, Matrix hessian) {
  HWY_DYNAMIC_DISPATCH(hessian_row)(network, trace, hessian);
}
Real kernels::score_row(const RowStep& step, Index row, std::int32_t hot_output, Real weight,
                        RowTrace& trace) {
  return HWY_DYNAMIC_DISPATCH(score_row)(step, row, hot_output, weight, trace);
}
void kernels::descend_row(const RowStep& step, RowTrace& trace) {
  HWY_DYNAMIC_DISPATCH(descend_row)(step, trace);
}

}  // namespace mlp
#endif
