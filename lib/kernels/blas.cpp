#include "kernels/blas.hpp"

#include <cblas.h>

#include <cstdlib>
#include <mutex>

#include "core/names.hpp"
#include "kernels/machine.hpp"
#include "kernels/products.hpp"

namespace mlp::kernels {
namespace {

// The floats in a vector of the kernels that OpenBLAS chose, or 0 if the name does not tell.
Index blas_lanes() {
  const std::string core = folded(blas_core());
  for (const char* name : {"skylakex", "cooperlake", "sapphirerapids"}) {
    if (core == name) return 16;
  }
  for (const char* name : {"haswell", "zen", "excavator", "sandybridge"}) {
    if (core == name) return 8;
  }
  for (const char* name : {"prescott", "katmai", "core2", "penryn", "nehalem", "barcelona"}) {
    if (core == name) return 4;
  }
  return 0;
}

}  // namespace

bool blas_trims(const Product& product, Index used) {
  return product.columns - used >= kLineFloats / 2 && std::min(product.rows, product.depth) >= 32;
}

void multiply_blas(const Product& product, Index used) {
  const bool trims = blas_trims(product, used);
  for (Index row = 0; trims && !product.accumulate && row < product.rows; ++row)
    std::fill_n(product.c.row(row) + product.columns - kLineFloats, kLineFloats, 0.0F);

  // The serial build shares its work buffers without a lock, and then returns wrong products.
  static const bool needs_lock = openblas_get_parallel() == OPENBLAS_SEQUENTIAL;
  static std::mutex mutex;
  const auto lock = needs_lock ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();

  // Tiles and widths are bounded far below 2^31.
  const auto narrow = [](Index size) { return static_cast<blasint>(size); };
  const bool transposed = product.a_depth_step != 1;
  cblas_sgemm(CblasRowMajor, transposed ? CblasTrans : CblasNoTrans, CblasNoTrans,
              narrow(product.rows), narrow(trims ? used : product.columns), narrow(product.depth),
              1, product.a, narrow(transposed ? product.a_depth_step : product.a_row_step),
              product.b.data, narrow(product.b.stride), product.accumulate ? 1 : 0, product.c.data,
              narrow(product.c.stride));
}

std::string blas_build() { return openblas_get_config(); }

std::string blas_core() { return openblas_get_corename(); }

std::string blas_threading() {
  const int kind = openblas_get_parallel();
  if (kind == OPENBLAS_SEQUENTIAL) return "serial";
  return kind == OPENBLAS_OPENMP ? "openmp" : "pthread";
}

bool blas_packs_small_products() {
  static const bool packs = blas_lanes() < 16;
  return packs;
}

std::string blas_advice() {
  std::string advice;
  if (blas_lanes() != 0 && blas_lanes() < simd_lanes()) {
    advice =
        concat("OpenBLAS runs its ", blas_core(), " kernels, but this CPU has wider vectors: ");
    advice += std::getenv("OPENBLAS_CORETYPE") != nullptr
                  ? "unset OPENBLAS_CORETYPE and OPENBLAS_L2_SIZE."
                  : concat("update OpenBLAS or set OPENBLAS_CORETYPE=",
                           simd_lanes() > 8 ? "SkylakeX." : "Haswell.");
  }
  if (openblas_get_parallel() != OPENBLAS_OPENMP) {
    advice += concat(advice.empty() ? "" : " ", "This is OpenBLAS's ", blas_threading(),
                     " build, which is slower under libmlp's threads than its OpenMP build "
                     "(Debian: libopenblas0-openmp).");
  }
  return advice;
}

}  // namespace mlp::kernels
