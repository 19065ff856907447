// Which kernel takes a layer's products.
#pragma once

#include <optional>
#include <string>

#include "model/settings.hpp"

namespace mlp::engine {

// Up to this many rows, the backward product takes dot products instead of transposing the weights.
constexpr Index kFewRows = 4;
constexpr Index kNarrowUnits = 64;

// Bits, for the set of kernels that a layer's products have gone to.
enum Kernel : unsigned {
  kBlas = 1,
  kNarrow = 2,
  kFewRow = 4,
  kZeroSkipping = 8,
  kInPlaceOfBlas = 16
};
// Such as "sgemm + zero-skipping".
std::string describe_kernels(unsigned kernels, Precision precision);

struct Routing {
  bool own_kernels = true;
  bool blas_is_usable = true;
  bool blas_packs = true;  // even small operands, which costs a narrow product dearly

  static Routing of(EngineChoice choice);

  // The kernel for a dense product of `layer` on a tile of `samples` rows. It is libmlp's own where
  // that is at least 15% faster than BLAS.
  [[nodiscard]] Kernel dense_kernel(const Layer& layer, Index samples) const {
    if (!blas_is_usable) return kInPlaceOfBlas;
    if (!own_kernels) return kBlas;
    if (layer.outputs <= (blas_packs ? kNarrowUnits : kLineValues)) return kNarrow;
    return samples <= (blas_packs ? kFewRows : 1) ? kFewRow : kBlas;
  }
  bool operator==(const Routing&) const = default;
};

// Lets tests take the routes of another CPU's OpenBLAS; nothing goes back to this one's.
void assume_blas_packs(std::optional<bool> packs);

}  // namespace mlp::engine
