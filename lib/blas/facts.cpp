#include <cstdlib>

#include "blas/blas.hpp"
#include "blas/library.hpp"
#include "core/names.hpp"

namespace mlp::blas {
namespace {

// The floats in a vector of the kernels that OpenBLAS chose, or 0 if the name does not tell.
Index kernel_lanes() {
  const std::string kernels = folded(core());
  for (const char* name : {"skylakex", "cooperlake", "sapphirerapids"}) {
    if (kernels == name) return 16;
  }
  for (const char* name : {"haswell", "zen", "excavator", "sandybridge"}) {
    if (kernels == name) return 8;
  }
  for (const char* name : {"prescott", "katmai", "core2", "penryn", "nehalem", "barcelona"}) {
    if (kernels == name) return 4;
  }
  return 0;
}

}  // namespace

bool is_available() { return library().failure.empty(); }

void require() {
  if (!is_available()) fail(MLP_ERROR_LIMIT, library().failure);
}

bool takes_layer_products() {
  // The pthread build takes a product in small pieces, and packs each; that costs a fifth.
  return library().serves_all_cores && library().threading != Threading::pthread;
}

bool packs_small_products() {
  static const bool packs = kernel_lanes() < 16;
  return packs;
}

std::string build() { return library().build; }

std::string core() { return library().core; }

std::string threading() {
  if (!is_available()) return "none";
  if (library().threading == Threading::serial) return "serial";
  return library().threading == Threading::openmp ? "openmp" : "pthread";
}

std::string advice(Index simd_lanes) {
  if (!is_available())
    return concat(library().failure, ". libmlp's own kernels take the layers' products.");
  if (!library().serves_all_cores) {
    return concat("This OpenBLAS serves only ", library().most_callers,
                  " of libmlp's threads at a time, so libmlp's own kernels take the layers' "
                  "products.");
  }
  if (kernel_lanes() == 0 || kernel_lanes() >= simd_lanes) return "";
  return concat("OpenBLAS runs its ", core(), " kernels, but this CPU has wider vectors: ",
                std::getenv("OPENBLAS_CORETYPE") != nullptr
                    ? "unset OPENBLAS_CORETYPE and OPENBLAS_L2_SIZE."
                    : concat("update OpenBLAS or set OPENBLAS_CORETYPE=",
                             simd_lanes > 8 ? "SkylakeX." : "Haswell."));
}

}  // namespace mlp::blas
