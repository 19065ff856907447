#include "engine/multiplier.hpp"

namespace mlp::engine::inline MLP_REAL {
namespace {

using kernels::kMaskBits;
using kernels::Mask;

constexpr Index kBlasBlock = 512;

// Whether skipping zeros beats the dense product. In cycles for one element of the operand: the
// dense kernels do two FMAs a cycle; the sparse one is bound by two loads a cycle or by the FMA's
// latency, and pays for its sums' trip to memory and a mispredicted branch once a mask.
bool skipping_pays(float density, Index columns) {
  const auto vectors = static_cast<float>(columns) / kLineValues;
  const float sparse =
      density * std::max(4.0F, (vectors + 1) / 2) * 1.1F + (14 + 1.5F * vectors) / kMaskBits;
  return sparse * 1.15F < vectors / 2;
}

}  // namespace

Operand Operand::with_depth(Range range) const {
  Operand part = *this;
  part.data += range.begin * depth_step;
  part.depth = range.size();
  if (masks != nullptr) part.masks += range.begin / kMaskBits * mask_stride;
  return part;
}

Operand Operand::with_rows(Range range) const {
  Operand part = *this;
  part.data += range.begin * row_step;
  part.rows = range.size();
  if (masks != nullptr) part.masks += range.begin;
  return part;
}

Operand Multiplier::operand(ConstMatrix matrix, Index rows, Range columns, Index width,
                            Mask* masks) const {
  const ConstMatrix part = matrix.from(0, columns.begin);
  Operand result{part.data, rows, columns.size(), part.stride};
  const Index panel = std::min(padded(width), kPanelWidth);
  constexpr Index kLeastDepth = 32;  // below it a mask's fixed cost outweighs its gain
  if (masks == nullptr || !routing.own_kernels || rows == 0 || result.depth < kLeastDepth ||
      !skipping_pays(0, panel)) {
    return result;
  }
  // The first rows tell whether the rest are worth a look.
  Index nonzeros = 0;
  const Index probed = std::min<Index>(rows, 8);
  for (const Range some : {Range{0, probed}, Range{probed, rows}}) {
    if (some.empty()) break;
    nonzeros += kernels::find_nonzeros(part.from(some.begin, 0), some.size(), result.depth,
                                       masks + some.begin, rows);
    result.density = static_cast<float>(nonzeros) / static_cast<float>(some.end * result.depth);
    if (!skipping_pays(result.density * (some.end < rows ? 0.8F : 1), panel)) return result;
  }
  result.masks = masks;
  result.mask_stride = rows;
  return result;
}

Operand Multiplier::transposed(const Operand& operand, Mask* masks) {
  Operand result{operand.data, operand.depth, operand.rows, operand.depth_step, operand.row_step};
  if (operand.masks == nullptr) return result;
  result.masks = masks;
  result.mask_stride = round_up(operand.depth, kMaskBits);
  result.density = operand.density;
  for (Index row = 0; row < operand.rows; row += kMaskBits) {
    for (Index depth = 0; depth < operand.depth; depth += kMaskBits) {
      kernels::transpose_masks(operand.masks + depth / kMaskBits * operand.mask_stride + row,
                               std::min(kMaskBits, operand.rows - row),
                               masks + row / kMaskBits * result.mask_stride + depth);
    }
  }
  return result;
}

unsigned Multiplier::multiply(const Layer& layer, const Operand& a, ConstMatrix b, Index used,
                              Matrix c, bool accumulate) {
  const Index columns = padded(used);
  const bool sparse = a.masks != nullptr && skipping_pays(a.density, columns);
  const Index samples = a.depth_step == 1 ? a.rows : a.depth;
  const Kernel dense = routing.dense_kernel(layer, samples);
  unsigned used_kernels = 0;
  // Columns past the last whole cache line may be few enough for the thin kernels.
  const Index thin =
      routing.own_kernels && !sparse && layer.outputs <= kNarrowUnits ? used % kLineValues : 0;
  // A block of b fills two thirds of the L1 cache. With 120 rows it makes just under the million
  // multiplications up to which OpenBLAS has a kernel that packs nothing. The thin kernels need
  // blocks that start on a cache line.
  constexpr Index kBlockValues = kMaskBits * kPanelWidth;
  static_assert(kBlockValues / (kPanelWidth / 2) <= kernels::kMostThinDepth);
  Index block_rows = thin == 0 ? 120 : (columns < kPanelWidth / 2 ? 128 : 112);
  Index block_depth = sparse ? kMaskBits : kBlockValues / std::max(columns, kPanelWidth / 2);
  // A BLAS that packs its operands makes its own blocks, and packs them again for each call.
  if (routing.blas_packs && dense == kBlas && !sparse && thin == 0)
    block_rows = block_depth = kBlasBlock;
  for (Index depth = 0; depth < a.depth; depth += block_depth) {
    for (Index row = 0; row < a.rows; row += block_rows) {
      const Operand part = a.with_depth(Range{0, a.depth}.chunk(depth, block_depth))
                               .with_rows(Range{0, a.rows}.chunk(row, block_rows));
      kernels::Product product{part.rows,        columns,        part.depth,
                               part.data,        part.row_step,  part.depth_step,
                               b.from(depth, 0), c.from(row, 0), accumulate || depth > 0};
      // OpenBLAS's unpacked kernel is as quick on thin columns as ours.
      const bool trimmed =
          routing.blas_is_usable && !routing.blas_packs && kernels::blas_trims(product, used);
      if (thin > 0 && !trimmed && kernels::thin_pays(product, thin)) {
        product.columns -= kLineValues;
        kernels::multiply_thin(product, thin);
        used_kernels |= kNarrow;
        lookahead.advance();
      }
      if (product.columns == 0) continue;
      const Kernel kernel = sparse ? kZeroSkipping : trimmed ? kBlas : dense;
      if (kernel == kZeroSkipping) {
        kernels::multiply_sparse(product, part.masks);
      } else if (kernel == kBlas) {
        kernels::multiply_blas(product, std::min(product.columns, used));
      } else {
        kernels::multiply_direct(product);
      }
      used_kernels |= kernel;
      lookahead.advance();
    }
  }
  return used_kernels;
}

unsigned Multiplier::forward(const Block& block, const Operand& inputs, const Real* parameters,
                             Matrix outputs) {
  unsigned used = 0;
  Block::for_each_panel(block.outputs, [&](Index first, Index columns) {
    used |=
        multiply(block.layer, inputs, block.layer.weights(parameters, block.inputs.begin, first),
                 columns, outputs.from(0, first), false);
  });
  return used;
}

unsigned Multiplier::backward(const Block& block, const Operand& deltas, const Real* parameters,
                              TransposedWeights& transposed, Matrix upstream, bool accumulate) {
  const Layer& layer = block.layer;
  const Index base = block.outputs.begin;
  if (routing.own_kernels && deltas.rows <= kFewRows) {
    Block::for_each_panel(block.outputs, [&](Index first, Index count) {
      kernels::multiply_by_transposed(
          {deltas.rows, block.inputs.size(), padded(count), deltas.data + (first - base),
           deltas.row_step, 1, layer.weights(parameters, block.inputs.begin, first),
           upstream.from(0, block.inputs.begin), accumulate || first > base});
    });
    return deltas.rows > 0 ? kFewRow : 0U;
  }
  // A BLAS that packs can transpose as it does so.
  if (routing.blas_packs && deltas.masks == nullptr && block.inputs.size() > kNarrowUnits &&
      routing.dense_kernel(layer, deltas.rows) == kBlas) {
    Block::for_each_panel(block.outputs, [&](Index first, Index count) {
      kernels::multiply_blas_by_transposed(
          {deltas.rows, block.inputs.size(), count, deltas.data + (first - base), deltas.row_step,
           1, layer.weights(parameters, block.inputs.begin, first),
           upstream.from(0, block.inputs.begin), accumulate || first > base});
      lookahead.advance();
    });
    return kBlas;
  }
  // Transposing a block costs a few rows' worth of its product, and then every kernel can take it.
  unsigned used = 0;
  Real* next = transposed.data;
  for (Index input = block.inputs.begin; input < block.inputs.end; input += kPanelWidth) {
    const Index inputs = block.inputs.chunk(input, kPanelWidth).size();
    for (Index output = base; output < block.outputs.end; output += kMaskBits) {
      const Range outputs = block.outputs.chunk(output, kMaskBits);
      const Matrix weights{next, padded(inputs)};
      if (transposed.keeps_all) next += padded(outputs.size()) * padded(inputs);
      if (!transposed.is_current) {
        Block::for_each_panel(outputs, [&](Index first, Index count) {
          kernels::transpose(layer.weights(parameters, input, first), inputs, padded(count),
                             weights.from(first - output, 0));
        });
      }
      used |= multiply(layer, deltas.with_depth({output - base, outputs.end - base}), weights,
                       inputs, upstream.from(0, input), accumulate || output > base);
    }
  }
  transposed.is_current = transposed.keeps_all;
  return used;
}

}  // namespace mlp::engine::inline MLP_REAL
