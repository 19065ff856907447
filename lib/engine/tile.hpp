// One thread's working memory, and the steps that take a tile of rows through a layer.
#pragma once

#include "engine/multiplier.hpp"

namespace mlp::engine {

// Each needs more memory than the one before.
enum class Purpose { predict, score, differentiate, train };

struct TileSpec {
  Index rows;
  Purpose purpose;
  bool own_kernels;
  bool encodes;                   // the feed does
  bool keeps_transposed = false;  // for all layers, so that several tiles can share one transposing
  bool drops_out = false;
  Division division = {};
  Index unit_group = 0;

  bool operator==(const TileSpec&) const = default;
};

class alignas(128) Tile {
 public:
  // Allocates only if it has never been as large.
  void prepare(const Topology& topology, const TileSpec& spec);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] const Block& block(Index layer) const { return layers_[layer].block; }
  [[nodiscard]] Matrix outputs(Index layer) const { return layers_[layer].outputs; }
  // The derivatives of the activation; training overwrites them with the layer's deltas.
  [[nodiscard]] Matrix slopes(Index layer) const { return layers_[layer].slopes; }
  // Derivatives by the outputs of whichever layer is next on the way back.
  [[nodiscard]] Matrix upstream(Index columns) const { return spare(0, columns); }
  // Two more such buffers, numbered from 1.
  [[nodiscard]] Matrix spare(Index which, Index columns) const;
  // Room for this many rows of one panel's gradient.
  static constexpr Index kGradientRows = 240;
  [[nodiscard]] float* gradient_scratch() const { return gradient_scratch_; }

  // Takes in the inputs of `selection`, and starts to prefetch `next`.
  void load(const Feed& feed, const Selection& selection, const Selection& next);

  // to = the layer's inputs times this share's weights
  void multiply_forward(Index layer, const float* parameters, Matrix to);
  // Adds the bias, if there are `parameters`, and applies `activation` to this share's outputs.
  void activate(Index layer, Activation activation, const float* parameters);
  // Both of the above through all layers, for a tile that has them whole. `last` is the activation
  // to give the output layer.
  void forward(const float* parameters, Activation last);
  // activate() for the output layer, which may have a softmax.
  void finish(Activation activation, const float* parameters);

  // The loss of the outputs. Its derivative, times `scale`, goes upstream.
  double score(const Feed& feed, const Selection& selection, const kernels::Objective& objective,
               float scale);

  // to = deltas times this share's transposed weights. `reuse` says that those have not changed
  // since this layer's last call.
  void multiply_backward(Index layer, ConstMatrix deltas, const float* parameters, bool reuse,
                         Matrix to);
  // The inputs that multiply_forward saw, transposed for the weight gradient.
  Operand transposed_inputs(Index layer);
  Multiplier& multiplier() { return multiplier_; }

 private:
  class Arena;
  struct LayerBuffers {
    Block block;
    Matrix outputs;
    Matrix slopes;
    kernels::Mask* input_masks;
    float* transposed;
    Operand inputs;
  };

  void lay_out(const Topology& topology, Arena& arena);
  [[nodiscard]] bool has_zeros(Index layer) const;

  Buffer<std::byte> memory_;
  Buffer<LayerBuffers> layers_;
  Multiplier multiplier_;
  TileSpec spec_{};
  Index rows_ = 0;
  Matrix inputs_;
  AnswerBuffers answers_{};
  double* encoded_ = nullptr;
  kernels::Mask* spare_masks_ = nullptr;
  float* gradient_scratch_ = nullptr;
  // Other threads read these, so they lie apart from all that a step writes.
  alignas(128) std::array<float*, 3> spares_{};
};

// What the output layer applies before the loss: nothing, if the loss has its link folded in.
Activation activation_before_loss(const Model& model);

}  // namespace mlp::engine
