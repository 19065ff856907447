#include "plan/routing.hpp"

#include "blas/blas.hpp"

namespace mlp::engine {
namespace {

std::optional<bool> assumed_packing;

}  // namespace

void assume_blas_packs(std::optional<bool> packs) { assumed_packing = packs; }

Routing Routing::of(EngineChoice choice) {
  static const Routing found{true, blas::takes_layer_products(), blas::packs_small_products()};
  const bool own = choice != EngineChoice::blas;
  return {own, found.blas_is_usable || !own, assumed_packing.value_or(found.blas_packs)};
}

std::string describe_kernels(unsigned kernels, Precision precision) {
  std::string text;
  unsigned bit = 1;
  for (const char* name : {precision == Precision::float32 ? "sgemm" : "dgemm", "narrow", "few-row",
                           "zero-skipping", "own dense"}) {
    if ((kernels & bit) != 0) text += concat(text.empty() ? "" : " + ", name);
    bit *= 2;
  }
  return text;
}

}  // namespace mlp::engine
