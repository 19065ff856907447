// The OpenBLAS of this process, and the rules for calling it.
//
// libmlp opens it with dlopen instead of linking it. A linked cblas_sgemm would bind to whichever
// BLAS the host loaded first, and a linked OpenBLAS hangs before main() if a cap on memory leaves
// no room for its buffers.
#pragma once

#include <cblas.h>

#include <cstddef>
#include <string>
#include <type_traits>

#include "core/index.hpp"

namespace mlp::blas {

// The last argument of some LAPACK routines is the length of a Fortran string.
template <class T>
struct Routines {
  using Int = const blasint*;
  std::conditional_t<std::is_same_v<T, float>, decltype(&cblas_sgemm), decltype(&cblas_dgemm)> gemm;
  void (*geqrf)(Int m, Int n, T* a, Int lda, T* tau, T* work, Int lwork, blasint* info);
  void (*orgqr)(Int m, Int n, Int k, T* a, Int lda, const T* tau, T* work, Int lwork,
                blasint* info);
  void (*syevd)(const char* job, const char* triangle, Int n, T* a, Int lda, T* values, T* work,
                Int lwork, blasint* iwork, Int liwork, blasint* info, std::size_t, std::size_t);
  void (*potrf)(const char* triangle, Int n, T* a, Int lda, blasint* info, std::size_t);
  void (*potrs)(const char* triangle, Int n, Int columns, const T* a, Int lda, T* b, Int ldb,
                blasint* info, std::size_t);
};

enum class Threading { serial, pthread, openmp };  // as openblas_get_parallel numbers them

// A setting of how many threads OpenBLAS uses.
struct ThreadCount {
  int (*get)();
  void (*set)(int);
};

struct Library {
  std::string failure;  // why it is not loaded; empty if it is
  std::string build = "none";
  std::string core = "none";
  Threading threading = Threading::serial;
  Index most_callers = 0;  // threads that may be inside it at once
  bool serves_all_cores = false;
  ThreadCount thread_count{};  // the calling thread's in the OpenMP build, else the process's
  Routines<float> floats{};
  Routines<double> doubles{};

  template <class T>
  [[nodiscard]] const Routines<T>& routines() const {
    if constexpr (std::is_same_v<T, float>) {
      return floats;
    } else {
      return doubles;
    }
  }
};

const Library& library();

constexpr Index kMostCallers = 1024;

// Held during each call of OpenBLAS. It waits until fewer than `most_callers` threads are inside,
// and keeps the OpenMP build on the calling thread.
class Call {
 public:
  Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  void count_gemm() const;

 private:
  Index slot_;
  int openmp_threads_ = 1;
};

}  // namespace mlp::blas
