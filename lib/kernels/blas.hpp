// What is known about the OpenBLAS in this process.
#pragma once

#include <string>

namespace mlp::kernels {

std::string blas_build();
std::string blas_core();
std::string blas_threading();
// How to mend a build or a choice of kernels that costs speed; empty if there is nothing to mend.
std::string blas_advice();
// Only its AVX-512 kernels multiply small matrices where they lie.
bool blas_packs_small_products();

}  // namespace mlp::kernels
