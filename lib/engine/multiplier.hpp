// The three products of a layer, cut into cache-sized tiles, each sent to the kernel that suits it.
#pragma once

#include "kernels/products.hpp"
#include "plan/partition.hpp"
#include "plan/prefetch.hpp"
#include "plan/routing.hpp"

namespace mlp::engine::inline MLP_REAL {

// The left operand of a product.
struct Operand {
  const Real* data = nullptr;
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
  Real* data = nullptr;
  bool keeps_all = false;  // or else there is room for one block of kTransposedValues
  bool is_current = false;
};
constexpr Index kTransposedValues = kernels::kMaskBits * kPanelWidth;

struct Multiplier {
  Routing routing;
  Lookahead lookahead;

  // `columns` of `matrix` as an operand for products `width` wide. With room for `masks`, it looks
  // for zeros.
  [[nodiscard]] Operand operand(ConstMatrix matrix, Index rows, Range columns, Index width,
                                kernels::Mask* masks) const;
  static Operand transposed(const Operand& operand, kernels::Mask* masks);

  // These three return the kernels that they used.
  // outputs = inputs * weights
  unsigned forward(const Block& block, const Operand& inputs, const Real* parameters,
                   Matrix outputs);
  // upstream = deltas * weights^T, or upstream += that
  unsigned backward(const Block& block, const Operand& deltas, const Real* parameters,
                    TransposedWeights& transposed, Matrix upstream, bool accumulate);
  // c = a * b for `used` columns of one panel of `layer`, or c += that.
  unsigned multiply(const Layer& layer, const Operand& a, ConstMatrix b, Index used, Matrix c,
                    bool accumulate);
};

}  // namespace mlp::engine::inline MLP_REAL
