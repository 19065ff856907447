// OpenBLAS, for float and double. Matrices are row-major, and their sizes are below 2^31. Every
// routine runs on the calling thread, and any number of threads may call at once.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/index.hpp"

namespace mlp::blas {

// False if OpenBLAS is not loaded, as under a tight cap on memory. require() then throws the
// reason, and gemm is a plain loop.
bool is_available();
void require();

// False if libmlp's own kernel should take every layer product, because this OpenBLAS cannot serve
// all cores at once at full speed. It is fixed for the process.
bool takes_layer_products();
// Only its AVX-512 kernels multiply small matrices where they lie.
bool packs_small_products();

std::string build();
std::string core();
std::string threading();
// How to mend a build or a choice of kernels that costs speed; empty if there is nothing to mend.
// `simd_lanes` is the number of floats in the CPU's widest vector.
std::string advice(Index simd_lanes);

// c (m x n) = alpha * op(a) (m x k) * op(b) (k x n) + beta * c. With beta = 0, c is not read.
void gemm(bool transpose_a, bool transpose_b, Index m, Index n, Index k, float alpha,
          const float* a, Index lda, const float* b, Index ldb, float beta, float* c,
          Index ldc) noexcept;
void gemm(bool transpose_a, bool transpose_b, Index m, Index n, Index k, double alpha,
          const double* a, Index lda, const double* b, Index ldb, double beta, double* c,
          Index ldc) noexcept;

// How many calls of gemm have reached OpenBLAS, from all threads.
std::int64_t gemm_calls();

// LAPACK's routines for square matrices, with the workspace of one thread. Only the constructor
// allocates or throws, so make the object outside a parallel region.
template <class T>
class Lapack {
 public:
  explicit Lapack(Index largest_order);

  // Gives the result of Gram-Schmidt on the rows in order, computed by Householder QR.
  void orthonormalize_rows(Index n, T* a, Index lda) noexcept;
  // Reads the lower triangle, and replaces `a` by its eigenvectors as rows, with `values`
  // ascending. False if it holds a number that is not finite, or the iteration fails.
  [[nodiscard]] bool symmetric_eigenvectors(Index n, T* a, Index lda, T* values) noexcept;

 private:
  std::vector<T> reals_;
  std::vector<std::int64_t> integers_;
};

// Replaces the lower triangle of `a` by L, where a = L L^T. False if `a` is not positive definite.
// These two need no workspace; call require() beforehand.
template <class T>
[[nodiscard]] bool cholesky(Index n, T* a, Index lda) noexcept;
// Replaces the vector b by the solution x of L L^T x = b.
template <class T>
void cholesky_solve(Index n, const T* factor, Index lda, T* b) noexcept;

}  // namespace mlp::blas
