#include "engine/tile.hpp"

#include "kernels/sweeps.hpp"

namespace mlp::engine {
namespace {

// An odd number of cache lines, so that a column of a wide matrix is spread over all cache sets.
Index stride_for(Index columns) {
  return columns <= kPanelWidth ? padded(columns) : padded(columns) | kLineFloats;
}

}  // namespace

// Hands out aligned pieces of one allocation. Without memory it only adds up their sizes.
class Tile::Arena {
 public:
  explicit Arena(std::byte* memory) : memory_(memory) {}

  template <class T>
  T* take(Index count) {
    T* const piece =
        memory_ == nullptr || count == 0 ? nullptr : reinterpret_cast<T*>(memory_ + used_);
    used_ += round_up(count * Index{sizeof(T)}, kLineFloats * sizeof(float));
    return piece;
  }
  [[nodiscard]] Index used() const { return used_; }

 private:
  std::byte* memory_;
  Index used_ = 0;
};

Activation activation_before_loss(const Model& model) {
  return link_of(model.loss()) == ActivationKind::identity
             ? model.topology.layers().back().activation
             : Activation{};
}

void Tile::lay_out(const Topology& topology, Arena& arena) {
  const Index rows = spec_.rows;
  const Index widest = topology.widest();
  const auto needs = [&](Purpose purpose) { return spec_.purpose >= purpose ? 1 : 0; };
  const bool keeps_layers = spec_.purpose >= Purpose::differentiate;
  const auto matrix = [&](Index columns, Index wanted = 1) {
    return Matrix{arena.take<float>(wanted * rows * stride_for(columns)), stride_for(columns)};
  };

  inputs_ = matrix(topology.inputs());
  Index widest_output = 0;
  for (const Layer& layer : topology.layers())
    widest_output = std::max(widest_output, layer.outputs);
  // Only a Jacobian goes back as far as the inputs.
  const Index spare_columns = spec_.purpose == Purpose::differentiate ? widest : widest_output;
  for (float*& spare : spares_) spare = matrix(spare_columns).data;
  spare_masks_ = arena.take<kernels::Mask>(mask_count(rows, widest));
  float* const transposed_block =
      arena.take<float>(keeps_layers && !spec_.keeps_transposed ? kTransposedFloats : 0);

  for (Index index = 0; index < std::ssize(layers_); ++index) {
    const Block block = spec_.division.block(topology, index, spec_.unit_group);
    const Layer& layer = *block.layer;
    LayerBuffers& buffers = layers_[index];
    buffers = {block, spare(1 + index % 2, layer.outputs), {}, spare_masks_, transposed_block, {}};
    if (!keeps_layers) continue;
    buffers.outputs = matrix(layer.outputs);
    buffers.slopes = matrix(layer.outputs);
    buffers.input_masks = arena.take<kernels::Mask>(mask_count(rows, layer.inputs));
    if (spec_.keeps_transposed && (index > 0 || spec_.purpose == Purpose::differentiate)) {
      buffers.transposed =
          arena.take<float>(padded(block.inputs.size()) * padded(block.outputs.size()));
    }
  }

  answers_ = {matrix(topology.outputs(), needs(Purpose::score)), arena.take<std::int32_t>(rows),
              arena.take<float>(rows)};
  encoded_ = arena.take<double>(
      spec_.encodes ? kEncodedRows * std::max(topology.inputs(), topology.outputs()) : 0);
  gradient_scratch_ = arena.take<float>(needs(Purpose::train) * kGradientRows * kPanelWidth);
}

void Tile::prepare(const Topology& topology, const TileSpec& spec) {
  spec_ = spec;
  multiplier_ = {spec.own_kernels, {}};
  layers_.resize(topology.layers().size());
  Arena measure(nullptr);
  lay_out(topology, measure);
  if (measure.used() > std::ssize(memory_)) memory_ = Buffer<std::byte>(measure.used());
  Arena arena(memory_.data());
  lay_out(topology, arena);
}

Matrix Tile::spare(Index which, Index columns) const {
  return {spares_[which], stride_for(columns)};
}

// Whether the outputs and deltas of `layer` may have many zeros. Layer -1 is the data.
bool Tile::has_zeros(Index layer) const {
  if (layer < 0) return true;
  return block(layer).layer->activation.kind == ActivationKind::relu ||
         (spec_.drops_out && layer + 1 < std::ssize(layers_));
}

void Tile::load(const Feed& feed, const Selection& selection, const Selection& next) {
  rows_ = selection.size();
  feed.gather_inputs(selection, inputs_, encoded_);
  multiplier_.lookahead.aim(&feed.rows, next);
}

void Tile::multiply_forward(Index layer, const float* parameters, Matrix to) {
  LayerBuffers& buffers = layers_[layer];
  const Block& block = buffers.block;
  buffers.inputs = multiplier_.operand(layer == 0 ? inputs_ : outputs(layer - 1), rows_,
                                       block.inputs, block.outputs.size(),
                                       has_zeros(layer - 1) ? buffers.input_masks : nullptr);
  multiplier_.forward(block, buffers.inputs, parameters, to);
}

void Tile::activate(Index layer, Activation activation, const float* parameters) {
  const LayerBuffers& buffers = layers_[layer];
  const Range own = buffers.block.outputs;
  kernels::activate(
      activation, {rows_, own.size()}, buffers.outputs.from(0, own.begin),
      parameters == nullptr ? nullptr : parameters + buffers.block.layer->bias_offset + own.begin,
      buffers.slopes.from(0, own.begin));
}

void Tile::forward(const float* parameters, Activation last) {
  const Index depth = std::ssize(layers_);
  for (Index layer = 0; layer < depth; ++layer) {
    multiply_forward(layer, parameters, outputs(layer));
    if (layer + 1 < depth) activate(layer, block(layer).layer->activation, parameters);
  }
  finish(last, parameters);
}

void Tile::finish(Activation activation, const float* parameters) {
  const Index last = std::ssize(layers_) - 1;
  activate(last, activation, parameters);
  if (activation.kind == ActivationKind::softmax)
    kernels::softmax({rows_, block(last).layer->outputs}, outputs(last));
}

double Tile::score(const Feed& feed, const Selection& selection,
                   const kernels::Objective& objective, float scale) {
  const LayerBuffers& last = layers_.back();
  const Index columns = last.block.layer->outputs;
  return kernels::score(objective, {rows_, columns}, last.outputs,
                        feed.gather_answers(selection, answers_, encoded_), scale,
                        upstream(columns));
}

void Tile::multiply_backward(Index layer, ConstMatrix deltas, const float* parameters, bool reuse,
                             Matrix to) {
  const LayerBuffers& buffers = layers_[layer];
  const Block& block = buffers.block;
  const bool skips = has_zeros(layer) && rows_ > kFewRows;
  multiplier_.backward(
      block,
      multiplier_.operand(deltas, rows_, block.outputs, block.inputs.size(),
                          skips ? spare_masks_ : nullptr),
      parameters, {buffers.transposed, spec_.keeps_transposed, reuse && spec_.keeps_transposed},
      to);
}

Operand Tile::transposed_inputs(Index layer) {
  return Multiplier::transposed(layers_[layer].inputs, spare_masks_);
}

}  // namespace mlp::engine
