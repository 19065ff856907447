// What each kind of node does in each sweep of a pass. docs/mathematics.md derives the rules.
#include <utility>

#include "core/random.hpp"
#include "engine/pass.hpp"

namespace mlp::engine::inline MLP_REAL {
namespace {

using kernels::Extent;

constexpr ConstMatrix kNothing{};

// sums += the sum over the rows of `rows`, or of its products with `factors`.
void add_column_sums(Extent extent, ConstMatrix rows, ConstMatrix factors, Real* sums) {
  const Matrix total{sums, 0};
  if (factors.data == nullptr) return kernels::add_scaled(extent, total, 1, rows, total);
  kernels::multiply_add(extent, rows, factors, total, total);
}

}  // namespace

bool Pass::has_zeros(Index node) const {
  const Node& shape = graph()[node];
  return node == 0 || shape.activation.kind == ActivationKind::relu ||
         (spec_.drops_out && shape.is_hidden);
}

bool Pass::has_softmax(Index node) const {
  return graph()[node].activation.kind == ActivationKind::softmax && linked_;
}

// The linear nodes treat values and tangents alike, but for an affine node's shift.
void Pass::apply_linear(Index node, Matrix NodeBuffers::*part) {
  const Node& shape = graph()[node];
  const Extent size = extent(node);
  const Matrix to = nodes_[node].*part;
  const auto source = [&](std::size_t index) -> ConstMatrix {
    return nodes_[shape.sources[index]].*part;
  };
  switch (shape.kind) {
    case MLP_NODE_ADD:
      return kernels::add_scaled(size, source(0), static_cast<Real>(shape.constant), source(1), to);
    case MLP_NODE_MEAN:
      for (std::size_t i = 0; i < shape.sources.size(); ++i)
        kernels::add_scaled(size, i == 0 ? kNothing : to,
                            1 / static_cast<Real>(shape.sources.size()), source(i), to);
      return;
    case MLP_NODE_AFFINE:
      return kernels::multiply_add(size, source(0), {constants_ + shape.layer.weight_offset, 0},
                                   part == &NodeBuffers::values
                                       ? ConstMatrix{constants_ + shape.layer.bias_offset, 0}
                                       : kNothing,
                                   to);
    case MLP_NODE_SELECT:
      clear(size, to);
      for (Index row = 0; row < rows_; ++row) {
        const Real* const from = source(0).row(row);
        for (Index i = 0; i < size.columns; ++i) to.row(row)[i] = from[shape.columns[i]];
      }
      return;
    default:
      clear(size, to);
      for (Index i = 0, first = 0; i < std::ssize(shape.sources); ++i) {
        const Index width = graph()[shape.sources[i]].width;
        for (Index row = 0; row < rows_; ++row)
          std::copy_n(source(i).row(row), width, to.row(row) + first);
        first += width;
      }
  }
}

// Forward.

void Pass::multiply_forward(Index node, Matrix to) {
  NodeBuffers& own = nodes_[node];
  const Index source = graph()[node].sources[0];
  own.inputs =
      multiplier_.operand(values(source), rows_, own.block.inputs, own.block.outputs.size(),
                          has_zeros(source) ? own.input_masks : nullptr);
  own.kernels_used |= multiplier_.forward(own.block, own.inputs, parameters_, to);
}

void Pass::activate(Index node, bool link, bool adds_bias) {
  static constexpr Activation kIdentity;
  const Node& shape = graph()[node];
  const NodeBuffers& own = nodes_[node];
  const Index first = own.block.outputs.begin;
  const Extent size{rows_, own.block.outputs.size()};
  const auto part = [&](Matrix matrix) {
    return matrix.data == nullptr ? matrix : matrix.from(0, first);
  };
  const bool is_last = node == graph().last();
  if (is_last) linked_ = link;
  kernels::activate(is_last && !link ? kIdentity : shape.activation, size,
                    part(values(shape.kind == MLP_NODE_DENSE ? node : shape.sources[0])),
                    adds_bias ? parameters_ + shape.layer.bias_offset + first : nullptr,
                    {part(own.values), part(own.slopes), part(own.curvatures)});
  if (has_softmax(node)) kernels::softmax(size, own.values);
  if (!spec_.drops_out || !shape.is_hidden) return;
  const Index stream = dropout.rank * std::max<Index>(MLP_MAX_LAYERS, graph().last()) + node - 1;
  kernels::drop_out(
      {dropout.rate, Random(dropout.seed, Stream::dropout, dropout.step, stream).next(),
       dropout.first_row, first},
      size, part(own.values), part(own.slopes));
}

void Pass::apply_link(Matrix values) const {
  const Activation& link = graph().output_activation();
  kernels::activate(link, extent(graph().last()), values, nullptr, {values});
  if (link.kind == ActivationKind::softmax) kernels::softmax(extent(graph().last()), values);
}

void Pass::forward_node(Index node, bool link) {
  const Node& shape = graph()[node];
  const NodeBuffers& own = nodes_[node];
  switch (shape.kind) {
    case MLP_NODE_DENSE: multiply_forward(node, own.values); return activate(node, link, true);
    case MLP_NODE_ACTIVATION: return activate(node, link, false);
    case MLP_NODE_MULTIPLY:
      return kernels::multiply_add(extent(node), values(shape.sources[0]), values(shape.sources[1]),
                                   kNothing, own.values);
    case MLP_NODE_LAYER_NORM:
      kernels::normalise(extent(node), values(shape.sources[0]), static_cast<Real>(shape.constant),
                         own.normalised);
      return kernels::multiply_add(extent(node), own.normalised.values,
                                   vector_at(shape.layer.weight_offset),
                                   vector_at(shape.layer.bias_offset), own.values);
    default: return apply_linear(node, &NodeBuffers::values);
  }
}

// Tangents.

void Pass::tangent_node(Index node) {
  const Node& shape = graph()[node];
  NodeBuffers& own = nodes_[node];
  const Extent size = extent(node);
  const Index source = shape.sources[0];
  switch (shape.kind) {
    case MLP_NODE_DENSE:
    case MLP_NODE_ACTIVATION:
      if (shape.kind == MLP_NODE_DENSE) {
        // A unit vector among many inputs is nearly all zeros.
        const Operand inputs =
            multiplier_.operand(tangents(source), rows_, own.block.inputs, size.columns,
                                has_zeros(source) ? spare_masks_ : nullptr);
        own.kernels_used |= multiplier_.forward(own.block, inputs, parameters_, own.sum_tangents);
      } else {
        kernels::copy(size, tangents(source), own.sum_tangents);
      }
      if (has_softmax(node))
        return kernels::softmax_product(size, own.values, own.sum_tangents, own.tangents);
      if (shape.activation == Activation{}) return;  // the two are then one matrix
      return kernels::multiply_add(size, own.slopes, own.sum_tangents, kNothing, own.tangents);
    case MLP_NODE_MULTIPLY:
      kernels::multiply_add(size, tangents(source), values(shape.sources[1]), kNothing,
                            own.tangents);
      return kernels::multiply_add(size, values(source), tangents(shape.sources[1]), own.tangents,
                                   own.tangents);
    case MLP_NODE_LAYER_NORM:
      kernels::normalise_product(size, own.normalised, tangents(source), own.sum_tangents);
      return kernels::multiply_add(size, own.sum_tangents, vector_at(shape.layer.weight_offset),
                                   kNothing, own.tangents);
    default: return apply_linear(node, &NodeBuffers::tangents);
  }
}

// Backward.

// Takes the adjoints back through the activation, and learns the bias from the result.
void Pass::find_deltas(Index node, AdjointSet set, const GradientSink* bias_sink) {
  const NodeBuffers& own = nodes_[node];
  const Range units = own.block.outputs;
  ConstMatrix upstream = own.adjoints[set].of_values.from(0, units.begin);
  const ConstMatrix slopes = own.slopes.from(0, units.begin);
  const Matrix deltas = own.adjoints[set].of_sums.from(0, units.begin);
  const Extent size{rows_, units.size()};
  if (has_softmax(node)) {  // whose slopes are stored as 1
    kernels::softmax_product(size, own.values, upstream, deltas);
    upstream = deltas;
  }
  if (set == kOuter && own.has_second_order) {
    kernels::multiply_add(size, upstream, slopes, own.second_order[0], deltas);
    if (bias_sink != nullptr)
      add_column_sums(size, deltas, kNothing, bias_sink->sums + own.block.layer.bias_offset);
    return;
  }
  if (bias_sink == nullptr) return kernels::chain(size, upstream, slopes, deltas, nullptr);

  const GradientSink& sink = *bias_sink;
  constexpr Index kScratchValues = kGradientRows * kPanelWidth;
  for (Index first = 0; first < units.size(); first += kScratchValues) {
    const Index count = padded(std::min(kScratchValues, units.size() - first));
    const Index offset = own.block.layer.bias_offset + units.begin + first;
    Real* const gradient = sink.sums == nullptr ? gradient_scratch_ : sink.sums + offset;
    if (!sink.accumulates) std::fill_n(gradient, count, Real{0});
    kernels::chain({rows_, count}, upstream.from(0, first), slopes.from(0, first),
                   deltas.from(0, first), gradient);
    if (sink.sums == nullptr)
      kernels::update(sink.rule->for_biases(), {1, count}, {gradient, 0}, sink.trainable, offset,
                      0);
  }
}

void Pass::multiply_backward(Index node, AdjointSet set, Matrix to, bool accumulate) {
  NodeBuffers& own = nodes_[node];
  const bool skips = has_zeros(node) && rows_ > kFewRows;
  const Operand deltas =
      multiplier_.operand(own.adjoints[set].of_sums, rows_, own.block.outputs,
                          own.block.inputs.size(), skips ? spare_masks_ : nullptr);
  own.kernels_used |=
      multiplier_.backward(own.block, deltas, parameters_, own.transposed, to, accumulate);
}

// `inputs` is transposed already.
void Pass::add_weight_gradient(Index node, const Operand& inputs, ConstMatrix deltas,
                               const GradientSink& sink) {
  NodeBuffers& own = nodes_[node];
  const Block& block = own.block;
  const Layer& layer = block.layer;
  Block::for_each_panel(block.outputs, [&](Index first, Index columns) {
    if (sink.sums != nullptr) {
      const Matrix to = layer.weights(sink.sums, block.inputs.begin, first);
      if (rows_ == 0 && !sink.accumulates) clear({inputs.rows, columns}, to);
      own.kernels_used |=
          multiplier_.multiply(layer, inputs, deltas.from(0, first), columns, to, sink.accumulates);
      return;
    }
    // With a few samples the block of the gradient should stay in L1; with many, the deltas.
    const Index block_rows = rows_ < kernels::kMaskBits ? kGradientRows / 5 : kGradientRows;
    const Matrix scratch{gradient_scratch_, padded(columns)};
    for (Index row = 0; row < inputs.rows; row += block_rows) {
      const Range rows = Range{0, inputs.rows}.chunk(row, block_rows);
      own.kernels_used |= multiplier_.multiply(layer, inputs.with_rows(rows), deltas.from(0, first),
                                               columns, scratch, false);
      kernels::update(*sink.rule, {rows.size(), padded(columns)}, scratch, sink.trainable,
                      layer.position(block.inputs.begin + row, first), layer.panel_width(first));
    }
  });
}

void Pass::learn_weights(Index node, const GradientSink& sink) {
  add_weight_gradient(node, Multiplier::transposed(nodes_[node].inputs, spare_masks_),
                      nodes_[node].adjoints[kOuter].of_sums, sink);
}

// Leaves the adjoints of the node's source in its scratch matrix.
void Pass::backward_layer_norm(Index node, AdjointSet set, const GradientSink* sink) {
  const Layer& layer = graph()[node].layer;
  const NodeBuffers& own = nodes_[node];
  const Adjoints& adjoints = own.adjoints[set];
  const Extent size = extent(node);
  kernels::multiply_add(size, adjoints.of_values, vector_at(layer.weight_offset), kNothing,
                        adjoints.of_sums);
  kernels::normalise_product(size, own.normalised, adjoints.of_sums, own.scratch);
  if (sink == nullptr) return;
  for (const auto& [offset, factors] :
       {std::pair<Index, ConstMatrix>{layer.weight_offset, own.normalised.values},
        {layer.bias_offset, kNothing}}) {
    if (!sink->accumulates) std::fill_n(sink->sums + offset, padded(size.columns), Real{0});
    add_column_sums(size, adjoints.of_values, factors, sink->sums + offset);
  }
}

void Pass::backward_node(Index node, AdjointSet set, bool to_inputs, const GradientSink* sink) {
  const Node& shape = graph()[node];
  const NodeBuffers& own = nodes_[node];
  const Extent size = extent(node);
  const ConstMatrix from = own.adjoints[set].of_values;
  const bool is_dense = shape.kind == MLP_NODE_DENSE;
  if (shape.has_activation()) find_deltas(node, set, is_dense ? sink : nullptr);
  if (shape.kind == MLP_NODE_LAYER_NORM) backward_layer_norm(node, set, sink);

  Index first_column = 0;
  for (std::size_t i = 0; i < shape.sources.size();
       first_column += graph()[shape.sources[i++]].width) {
    const Index source = shape.sources[i];
    if (!to_inputs && !graph()[source].is_trained) continue;
    // The first node to reach a source sets its adjoints, and the others add to them.
    const bool adds = nodes_[source].adjoints[set].present;
    const Matrix to = seed(set, source);
    const ConstMatrix earlier = adds ? to : kNothing;
    const auto give = [&](double factor, ConstMatrix adjoints) {
      kernels::add_scaled(size, earlier, static_cast<Real>(factor), adjoints, to);
    };
    switch (shape.kind) {
      case MLP_NODE_DENSE: multiply_backward(node, set, to, adds); break;
      case MLP_NODE_ACTIVATION: give(1, own.adjoints[set].of_sums); break;
      case MLP_NODE_ADD: give(i == 0 ? 1 : shape.constant, from); break;
      case MLP_NODE_MEAN: give(1 / static_cast<double>(shape.sources.size()), from); break;
      case MLP_NODE_LAYER_NORM: give(1, own.scratch); break;
      case MLP_NODE_MULTIPLY:
        kernels::multiply_add(size, from, values(shape.sources[1 - i]), earlier, to);
        break;
      case MLP_NODE_AFFINE:
        kernels::multiply_add(size, from, {constants_ + shape.layer.weight_offset, 0}, earlier, to);
        break;
      default:
        if (!adds) clear(extent(source), to);
        for (Index row = 0; row < rows_; ++row) {
          if (shape.kind == MLP_NODE_SELECT) {
            for (Index j = 0; j < size.columns; ++j)
              to.row(row)[shape.columns[j]] += from.row(row)[j];
          } else {
            for (Index j = 0; j < graph()[source].width; ++j)
              to.row(row)[j] += from.row(row)[first_column + j];
          }
        }
    }
    if (set == kOuter && own.has_second_order && !shape.has_activation())
      kernels::add_scaled(size, to, 1, own.second_order[i], to);
  }
  // Last, since the adjoints must go back through the weights as they were before this step.
  if (is_dense && sink != nullptr) learn_weights(node, *sink);
}

// Second order.

void Pass::second_order_node(Index node, const GradientSink* sink) {
  const Node& shape = graph()[node];
  NodeBuffers& own = nodes_[node];
  const Adjoints& inner = own.adjoints[kInner];
  const Extent size = extent(node);
  const Index source = shape.sources[0];
  if (sink != nullptr && shape.kind == MLP_NODE_DENSE) {
    const Operand inputs =
        multiplier_.operand(tangents(source), rows_, own.block.inputs, 0, nullptr);
    add_weight_gradient(node, Multiplier::transposed(inputs, nullptr), inner.of_sums, *sink);
  }
  if (own.second_order[0].data == nullptr) return;

  const bool adds = std::exchange(own.has_second_order, true);
  const Matrix term = own.second_order[0];
  if (shape.kind == MLP_NODE_MULTIPLY) {
    for (const int i : {0, 1}) {
      kernels::multiply_add(size, inner.of_values, tangents(shape.sources[1 - i]),
                            adds ? own.second_order[i] : kNothing, own.second_order[i]);
    }
  } else if (shape.kind == MLP_NODE_LAYER_NORM) {
    if (!adds) clear(size, term);
    kernels::normalise_second_order(size, own.normalised, inner.of_sums, tangents(source), term);
    if (sink != nullptr)
      add_column_sums(size, inner.of_values, own.sum_tangents,
                      sink->sums + shape.layer.weight_offset);
  } else if (has_softmax(node)) {
    if (!adds) clear(size, term);
    kernels::softmax_second_order(size, own.values, inner.of_values, own.sum_tangents, term);
  } else {
    kernels::multiply_three(size, inner.of_values, own.curvatures, own.sum_tangents,
                            adds ? term : kNothing, term);
  }
}

}  // namespace mlp::engine::inline MLP_REAL
