// LAPACK is column-major, so it sees each matrix transposed: our rows are its columns, and our
// lower triangle is its upper one.
#include <cmath>
#include <mutex>

#include "blas/blas.hpp"
#include "blas/library.hpp"
#include "core/float_mode.hpp"

namespace mlp::blas {
namespace {

// A factorization cannot be cut into pieces as a product can. So the pthread build's process-wide
// thread count is 1 while any is running, and the last to finish restores it.
class LapackCall {
 public:
  LapackCall() {
    if (library().threading != Threading::pthread) return;
    const std::scoped_lock lock(mutex_);
    if (running_++ > 0) return;
    hosts_threads_ = library().thread_count.get();
    library().thread_count.set(1);
  }
  LapackCall(const LapackCall&) = delete;
  LapackCall& operator=(const LapackCall&) = delete;
  ~LapackCall() {
    if (library().threading != Threading::pthread) return;
    const std::scoped_lock lock(mutex_);
    if (--running_ == 0) library().thread_count.set(hosts_threads_);
  }

 private:
  static inline std::mutex mutex_;
  static inline int running_ = 0;
  static inline int hosts_threads_ = 1;
  Call call_;
  KernelFloatMode float_mode_;  // LAPACK divides by zero on purpose
};

// An integer argument, which Fortran takes by address.
class Int {
 public:
  explicit Int(Index value) : value_(static_cast<blasint>(value)) {}
  // NOLINTNEXTLINE(google-explicit-constructor)
  operator const blasint*() const { return &value_; }

 private:
  blasint value_;
};

// What syevd asks for, and room for blocks of 64 columns. The length that LAPACK is told selects
// its algorithm, so it depends on the order alone.
Index real_workspace(Index n) { return 1 + 70 * n + 2 * n * n; }
Index integer_workspace(Index n) { return 3 + 5 * n; }

}  // namespace

template <class T>
Lapack<T>::Lapack(Index largest_order)
    : reals_(2 * largest_order + real_workspace(largest_order)),
      integers_(integer_workspace(largest_order)) {
  require();
}

template <class T>
void Lapack<T>::orthonormalize_rows(Index n, T* a, Index lda) noexcept {
  const LapackCall call;
  const Routines<T>& lapack = library().routines<T>();
  T* const reflectors = reals_.data();
  T* const diagonal = reflectors + n;
  T* const work = diagonal + n;
  const Int order(n);
  blasint info = 0;
  lapack.geqrf(order, order, a, Int(lda), reflectors, work, Int(real_workspace(n)), &info);
  for (Index row = 0; row < n; ++row) diagonal[row] = a[row * lda + row];
  lapack.orgqr(order, order, order, a, Int(lda), reflectors, work, Int(real_workspace(n)), &info);
  // Householder's reflections leave each row's sign to chance.
  for (Index row = 0; row < n; ++row) {
    if (diagonal[row] < 0)
      std::transform(a + row * lda, a + row * lda + n, a + row * lda, std::negate<>());
  }
}

template <class T>
bool Lapack<T>::symmetric_eigenvectors(Index n, T* a, Index lda, T* values) noexcept {
  const LapackCall call;
  // LAPACK would print a complaint on the host's stdout.
  for (Index row = 0; row < n; ++row) {
    const T* const first = a + row * lda;
    if (!std::all_of(first, first + row + 1, [](T value) { return std::isfinite(value); }))
      return false;
  }
  blasint info = 0;
  library().routines<T>().syevd(
      "V", "U", Int(n), a, Int(lda), values, reals_.data(), Int(real_workspace(n)),
      reinterpret_cast<blasint*>(integers_.data()), Int(integer_workspace(n)), &info, 1, 1);
  return info == 0;
}

template <class T>
bool cholesky(Index n, T* a, Index lda) noexcept {
  const LapackCall call;
  blasint info = 0;
  library().routines<T>().potrf("U", Int(n), a, Int(lda), &info, 1);
  // OpenBLAS's potrf lets NaN through, but any NaN reaches the diagonal.
  for (Index row = 0; row < n; ++row) {
    if (!std::isfinite(a[row * lda + row])) return false;
  }
  return info == 0;
}

template <class T>
void cholesky_solve(Index n, const T* factor, Index lda, T* b) noexcept {
  const LapackCall call;
  blasint info = 0;
  library().routines<T>().potrs("U", Int(n), Int(1), factor, Int(lda), b, Int(n), &info, 1);
}

template class Lapack<float>;
template class Lapack<double>;
template bool cholesky(Index, float*, Index) noexcept;
template bool cholesky(Index, double*, Index) noexcept;
template void cholesky_solve(Index, const float*, Index, float*) noexcept;
template void cholesky_solve(Index, const double*, Index, double*) noexcept;

}  // namespace mlp::blas
