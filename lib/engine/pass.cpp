// A pass's memory, its data and the order of its sweeps.
#include "engine/pass.hpp"

#include "kernels/gather.hpp"

namespace mlp::engine::inline MLP_REAL {
namespace {

// An odd number of cache lines, so that a column of a wide matrix is spread over all cache sets.
Index stride_for(Index columns) {
  constexpr Index kLine = 64 / sizeof(Real);
  return padded(columns) <= (kIsFloat64 ? 32 : kPanelWidth) ? padded(columns)
                                                            : padded(columns) | kLine;
}

void gather(const BatchSource& source, mlp_side side, const Selection& selection, Matrix to,
            double* scratch) {
  for_each_encoded(source.map(side), source.array(side), selection, scratch,
                   [&](const ArrayView& array, const Selection& rows, Index first) {
                     kernels::gather(array, rows, source.network.scaling[side], to.from(first, 0));
                   });
}

}  // namespace

// Hands out aligned pieces of one allocation. Without memory it only adds up their sizes.
class Pass::Arena {
 public:
  Arena(std::byte* memory, Index rows) : memory_(memory), rows_(rows) {}

  // Null unless it is `wanted`.
  template <class T>
  T* take(Index count, bool wanted = true) {
    if (!wanted || count == 0) return nullptr;
    T* const piece = memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + used_);
    used_ += round_up(count * Index{sizeof(T)}, 64);
    return piece;
  }
  Matrix matrix(Index columns, bool wanted = true) {
    return {take<Real>(rows_ * stride_for(columns), wanted), stride_for(columns)};
  }
  [[nodiscard]] Index used() const { return used_; }

 private:
  std::byte* memory_;
  Index rows_;
  Index used_ = 0;
};

void clear(kernels::Extent extent, Matrix matrix) {
  if (matrix.stride == padded(extent.columns)) extent = {1, extent.rows * matrix.stride};
  for (Index row = 0; row < extent.rows; ++row)
    std::fill_n(matrix.row(row), padded(extent.columns), Real{0});
}

void set_unit_rows(kernels::Extent extent, Index column, Matrix matrix) {
  clear(extent, matrix);
  for (Index row = 0; row < extent.rows; ++row) matrix.row(row)[column] = 1;
}

// The graph's slots hold the values if those need not be kept, and otherwise the outer adjoints.
void Pass::lay_out_node(Index index, Arena& arena, std::span<Real* const> slots) {
  const Node& node = graph()[index];
  const auto matrix = [&](bool wanted = true) { return arena.matrix(node.width, wanted); };
  const Matrix slot{slots[node.slot], stride_for(node.width)};
  NodeBuffers& own = nodes_[index] = {};
  const bool is_norm = node.kind == MLP_NODE_LAYER_NORM;
  const bool is_dense = node.kind == MLP_NODE_DENSE;
  own.values = spec_.order == 0 ? slot : matrix();
  own.normalised = {spec_.order == 0 ? slot : matrix(is_norm),
                    arena.take<Real>(spec_.rows, is_norm)};
  own.block = {node.layer, {0, node.layer.inputs}, {0, node.width}};
  if (is_dense && partition_.groups > 1)
    own.block = partition_.block(graph(), index - 1, unit_group_);
  own.input_masks = spare_masks_;
  if (spec_.order == 0) {
    // A score still writes its derivative.
    own.adjoints[kOuter].of_values = matrix(spec_.scores && index == graph().last());
    return;
  }

  own.slopes = matrix(node.has_activation());
  own.scratch = matrix(is_norm);
  const Matrix outer = spec_.keeps_adjoints ? matrix() : slot;
  own.adjoints[kOuter] = own.adjoints[kInner] = {outer, is_norm ? matrix() : outer};
  own.tangents = own.sum_tangents = matrix(spec_.has_tangents);
  if (is_dense) {
    const bool goes_back = spec_.reaches_inputs || graph()[node.sources[0]].is_trained;
    own.input_masks = arena.take<kernels::Mask>(mask_count(spec_.rows, node.layer.inputs));
    own.transposed = {
        spec_.keeps_transposed
            ? arena.take<Real>(padded(own.block.inputs.size()) * padded(own.block.outputs.size()),
                               goes_back)
            : transposed_block_,
        spec_.keeps_transposed};
  }
  if (spec_.order < 2) return;

  const bool bends = node.activation.is_curved() || is_norm;
  own.curvatures = matrix(node.activation.is_curved());
  if (bends) own.sum_tangents = matrix();
  const Matrix inner = matrix();
  own.adjoints[kInner] = {inner, bends ? matrix() : inner};
  own.second_order = {matrix(bends || node.kind == MLP_NODE_MULTIPLY),
                      matrix(node.kind == MLP_NODE_MULTIPLY)};
}

void Pass::lay_out(Arena& arena) {
  const Index rows = spec_.rows;
  const Index inputs = graph().inputs();
  const Index outputs = graph().outputs();
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    const bool wanted = slot > 0 || spec_.order == 0 || spec_.reaches_inputs;
    slots_[slot] = arena.matrix(graph().slot_widths()[slot], wanted).data;
  }
  spare_masks_ = arena.take<kernels::Mask>(mask_count(rows, graph().widest()));
  transposed_block_ =
      arena.take<Real>(kTransposedValues, spec_.order > 0 && !spec_.keeps_transposed);
  for (Index index = 0; index < graph().size(); ++index) lay_out_node(index, arena, slots_);

  const Index widest_layer =
      *std::max_element(graph().slot_widths().begin() + 1, graph().slot_widths().end());
  for (Real*& outbox : outboxes_) outbox = arena.matrix(widest_layer, partition_.groups > 1).data;
  targets_ = arena.matrix(outputs, spec_.scores);
  hot_outputs_ = arena.take<std::int32_t>(rows, spec_.scores);
  weights_ = arena.take<Real>(rows, spec_.scores);
  derivative_targets_ =
      arena.take<Real>(rows * std::max(outputs * padded(inputs), inputs * padded(outputs)),
                       spec_.scores_derivatives);
  encoded_ = arena.take<double>(kEncodedRows * std::max(inputs, outputs), spec_.encodes);
  spare_reals_ = arena.take<Real>(spec_.spare_reals);
  spare_doubles_ = arena.take<double>(rows * spec_.spare_doubles);
  gradient_scratch_ = arena.take<Real>(kGradientRows * kPanelWidth, spec_.trains);
}

void Pass::prepare(const Network& network, const PassSpec& spec) {
  graph_ = &network.graph;
  constants_ = network.constants.data<Real>();
  if (laid_out_for_ == graph().identity() && spec == spec_) return;
  prepare(network, spec, {}, 0);
  laid_out_for_ = graph().identity();
}

void Pass::prepare(const Network& network, const PassSpec& spec, const LayerPartition& partition,
                   Index unit_group) {
  graph_ = &network.graph;
  constants_ = network.constants.data<Real>();
  laid_out_for_ = 0;
  partition_ = partition;
  unit_group_ = unit_group;
  spec_ = spec;
  multiplier_ = {spec.routing, {}};
  nodes_.resize(graph().size());
  slots_.resize(graph().slot_widths().size());
  Arena measure(nullptr, spec.rows);
  lay_out(measure);
  if (measure.used() > std::ssize(memory_)) memory_ = Buffer<std::byte>(measure.used());
  Arena arena(memory_.data(), spec.rows);
  lay_out(arena);
}

void Pass::use_parameters(const Real* parameters) {
  parameters_ = parameters;
  for (Index node = 0; node < graph().size() && spec_.keeps_transposed; ++node)
    nodes_[node].transposed.is_current = false;
}

Matrix Pass::outbox(Index which, Index columns) const {
  return {outboxes_[which], stride_for(columns)};
}

Pass::GradientFactors Pass::gradient_factors(AdjointSet set, Index node) const {
  const NodeBuffers& own = nodes_[node];
  if (graph()[node].kind == MLP_NODE_LAYER_NORM)
    return {set == kOuter ? own.normalised.values : own.sum_tangents, own.adjoints[set].of_values};
  const Index source = graph()[node].sources[0];
  return {set == kOuter ? values(source) : tangents(source), own.adjoints[set].of_sums};
}

void Pass::load(const BatchSource& source, const Selection& selection, const Selection& next) {
  rows_ = selection.size();
  gather(source, MLP_INPUTS, selection, values(0), encoded_);
  multiplier_.lookahead.aim(&source.rows, next);
}

double Pass::score(const BatchSource& source, const Selection& selection,
                   const Objective& objective, std::span<const Index> nodes, Real scale) {
  answers_ = {nullptr, targets_, nullptr};
  if (source.rows.classes > 0) {
    for (Index i = 0; i < rows_; ++i) hot_outputs_[i] = source.hot_output(selection[i]);
    answers_.hot_outputs = hot_outputs_;
  } else {
    gather(source, MLP_OUTPUTS, selection, targets_, encoded_);
  }
  if (source.is_weighted()) {
    for (Index i = 0; i < rows_; ++i)
      weights_[i] = static_cast<Real>(source.weight_of(selection[i]));
    answers_.weights = weights_;
  }
  clear_adjoints(kOuter);
  const auto count = static_cast<Real>(nodes.size());
  double sum = 0;
  for (const Index node : nodes)
    sum += kernels::score(objective, extent(node), values(node), answers_, scale / count,
                          seed(kOuter, node));
  return sum / count;
}

void Pass::forward(bool link) {
  for (Index node = 1; node < graph().size(); ++node) forward_node(node, link);
}

void Pass::clear_adjoints(AdjointSet set) {
  for (NodeBuffers& own : nodes_) own.adjoints[set].present = false;
}

Matrix Pass::seed(AdjointSet set, Index node) {
  nodes_[node].adjoints[set].present = true;
  return adjoints(set, node);
}

void Pass::backward(AdjointSet set, bool to_inputs, const GradientSink* sink) {
  for (Index node = graph().last(); node > 0; --node) {
    if (nodes_[node].adjoints[set].present) backward_node(node, set, to_inputs, sink);
    if (set == kOuter) nodes_[node].has_second_order = false;
  }
}

void Pass::push_tangents(bool seeded_only) {
  for (Index node = 1; node < graph().size(); ++node) {
    if (!seeded_only || nodes_[node].adjoints[kInner].present) tangent_node(node);
  }
}

void Pass::add_second_order(const GradientSink* sink) {
  for (Index node = 1; node < graph().size(); ++node) {
    if (nodes_[node].adjoints[kInner].present) second_order_node(node, sink);
  }
}

}  // namespace mlp::engine::inline MLP_REAL
