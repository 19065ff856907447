// What is known about the OpenBLAS in this process.
#pragma once

#include <string>

namespace mlp::kernels {

std::string blas_build();
std::string blas_core();
std::string blas_threading();
// How to mend a build or a choice of kernels that costs speed; empty if there is nothing to mend.
std::string blas_advice();
// Whether its kernels use narrower vectors than libmlp's own.
bool blas_is_narrower();

}  // namespace mlp::kernels
