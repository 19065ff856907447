// The three products of a layer, cut into cache-sized tiles, each sent to the kernel that suits it.
#pragma once

#include "engine/division.hpp"
#include "engine/feed.hpp"
#include "kernels/products.hpp"

namespace mlp::engine {

// Up to this many rows, the backward product takes dot products instead of transposing the weights.
constexpr Index kFewRows = 4;

// Whether libmlp's own kernel takes a dense product of `layer` on a tile of `samples` rows: where
// it is at least 15% faster than cblas_sgemm, which depends on whether that must pack its operands.
bool leaves_blas(const Layer& layer, Index samples);

// The left operand of a product.
struct Operand {
  const float* data = nullptr;
  Index rows = 0;
  Index depth = 0;
  Index row_step = 0;
  Index depth_step = 1;
  const kernels::Mask* masks = nullptr;  // [block of depth][row], if it has zeros worth skipping
  Index mask_stride = 0;
  float density = 1;

  // `range` starts on a multiple of kMaskBits if there are masks.
  [[nodiscard]] Operand with_depth(Range range) const;
  [[nodiscard]] Operand with_rows(Range range) const;
};

// Masks that an operand of this size needs, either way round.
constexpr Index mask_count(Index rows, Index depth) {
  return round_up(rows, kernels::kMaskBits) * ceil_div(depth, kernels::kMaskBits);
}

// Where the backward product keeps transposed weights.
struct TransposedWeights {
  float* data;
  bool keeps_all;  // or else there is room for one block of kTransposedFloats
  bool is_current;
};
constexpr Index kTransposedFloats = kernels::kMaskBits * kPanelWidth;

struct Multiplier {
  bool own_kernels = true;
  Lookahead lookahead;

  // `columns` of `matrix` as an operand for products `width` wide. With room for `masks`, it looks
  // for zeros.
  [[nodiscard]] Operand operand(ConstMatrix matrix, Index rows, Range columns, Index width,
                                kernels::Mask* masks) const;
  static Operand transposed(const Operand& operand, kernels::Mask* masks);

  // outputs = inputs * weights
  void forward(const Block& block, const Operand& inputs, const float* parameters, Matrix outputs);
  // upstream = deltas * weights^T
  void backward(const Block& block, const Operand& deltas, const float* parameters,
                TransposedWeights transposed, Matrix upstream);
  // c = a * b for `used` columns of one panel of `layer`, or c += that.
  void multiply(const Layer& layer, const Operand& a, ConstMatrix b, Index used, Matrix c,
                bool accumulate);
};

}  // namespace mlp::engine
