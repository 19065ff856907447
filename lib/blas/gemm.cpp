#include "blas/blas.hpp"
#include "blas/library.hpp"

namespace mlp::blas {
namespace {

template <class T>
struct Operand {
  const T* data;
  Index stride;
  bool transposed;

  [[nodiscard]] const T* at(Index row, Index column) const {
    return transposed ? data + column * stride + row : data + row * stride + column;
  }
  [[nodiscard]] CBLAS_TRANSPOSE flag() const { return transposed ? CblasTrans : CblasNoTrans; }
};

struct Shape {
  Index m, n, k;
};

// The pthread build hands a product of more than 64^3 multiplications to its own threads, and the
// only setting against that belongs to the whole process. So it gets pieces of at most that size.
Shape piece_of(Shape whole) {
  constexpr Index kEdge = 64;
  constexpr Index kVolume = kEdge * kEdge * kEdge;
  if (library().threading != Threading::pthread) return whole;
  const Index k = std::min(whole.k, kEdge);
  const Index n = std::min(whole.n, kVolume / (k * std::min(whole.m, kEdge)) / 16 * 16);
  return {kVolume / (k * n), n, k};
}

template <class T>
void multiply_without_blas(Shape size, T alpha, Operand<T> a, Operand<T> b, T beta, T* c,
                           Index ldc) {
  for (Index row = 0; row < size.m; ++row) {
    T* const sums = c + row * ldc;
    for (Index column = 0; column < size.n; ++column)
      sums[column] = beta == 0 ? 0 : beta * sums[column];
    for (Index depth = 0; depth < size.k; ++depth) {
      const T factor = alpha * *a.at(row, depth);
      for (Index column = 0; column < size.n; ++column)
        sums[column] += factor * *b.at(depth, column);
    }
  }
}

template <class T>
void multiply(Shape size, T alpha, Operand<T> a, Operand<T> b, T beta, T* c, Index ldc) {
  const auto routine = library().routines<T>().gemm;
  if (routine == nullptr || std::min({size.m, size.n, size.k}) == 0)
    return multiply_without_blas(size, alpha, a, b, beta, c, ldc);

  const Call call;
  call.count_gemm();
  const Shape piece = piece_of(size);
  const auto narrow = [](Index value) { return static_cast<blasint>(value); };
  for (Index column = 0; column < size.n; column += piece.n) {
    for (Index row = 0; row < size.m; row += piece.m) {
      for (Index depth = 0; depth < size.k; depth += piece.k) {
        routine(CblasRowMajor, a.flag(), b.flag(), narrow(std::min(piece.m, size.m - row)),
                narrow(std::min(piece.n, size.n - column)),
                narrow(std::min(piece.k, size.k - depth)), alpha, a.at(row, depth),
                narrow(a.stride), b.at(depth, column), narrow(b.stride), depth == 0 ? beta : 1,
                c + row * ldc + column, narrow(ldc));
      }
    }
  }
}

}  // namespace

void gemm(bool transpose_a, bool transpose_b, Index m, Index n, Index k, float alpha,
          const float* a, Index lda, const float* b, Index ldb, float beta, float* c,
          Index ldc) noexcept {
  multiply({m, n, k}, alpha, {a, lda, transpose_a}, {b, ldb, transpose_b}, beta, c, ldc);
}

void gemm(bool transpose_a, bool transpose_b, Index m, Index n, Index k, double alpha,
          const double* a, Index lda, const double* b, Index ldb, double beta, double* c,
          Index ldc) noexcept {
  multiply({m, n, k}, alpha, {a, lda, transpose_a}, {b, ldb, transpose_b}, beta, c, ldc);
}

}  // namespace mlp::blas
