// lib/blas against plain loops. CMakeLists.txt runs these tests under each OpenBLAS build, in a
// program that also links another CBLAS.
#include "blas/blas.hpp"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <ctime>
#include <future>
#include <latch>
#include <numeric>
#include <random>
#include <thread>

#include "blas/library.hpp"

extern "C" int other_cblas_calls();

namespace {

using mlp::Index;
namespace blas = mlp::blas;

// Its rows are longer than its columns need.
template <class T>
struct Matrix {
  Matrix(Index rows, Index columns) : stride(columns + 3), values(rows * stride) {
    std::minstd_rand random(rows * 1000 + columns);
    for (T& value : values) value = std::uniform_real_distribution<T>(-1, 1)(random);
  }
  T& operator()(Index row, Index column) { return values[row * stride + column]; }
  T* data() { return values.data(); }

  Index stride;
  std::vector<T> values;
};

template <class T>
double dot(const T* a, const T* b, Index n) {
  return std::inner_product(a, a + n, b, 0.0);
}

template <class T>
Matrix<T> positive_definite(Index n) {
  Matrix<T> root(n, n);
  Matrix<T> result(n, n);
  for (Index row = 0; row < n; ++row) {
    for (Index column = 0; column < n; ++column) {
      result(row, column) = static_cast<T>(
          dot(&root(row, 0), &root(column, 0), n) / static_cast<double>(n) + (row == column));
    }
  }
  return result;
}

template <class T>
class Blas : public testing::Test {
 protected:
  static constexpr double kTolerance = 500 * std::numeric_limits<T>::epsilon();
  static constexpr Index kOrder = 70;
};
using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(Blas, Reals, );

TYPED_TEST(Blas, GemmMatchesALoop) {
  using T = TypeParam;
  for (const auto& [m, n, k] :
       {std::array<Index, 3>{1, 1, 1}, {70, 131, 67}, {3, 1500, 65}, {5, 4, 0}}) {
    for (int variant = 0; variant < 4; ++variant) {
      const bool turn_a = variant % 2 == 1;
      const bool turn_b = variant / 2 == 1;
      const T beta = turn_a == turn_b ? 0 : 0.5;
      Matrix<T> a = turn_a ? Matrix<T>(k, m) : Matrix<T>(m, k);
      Matrix<T> b = turn_b ? Matrix<T>(n, k) : Matrix<T>(k, n);
      Matrix<T> before(m, n);
      Matrix<T> c = before;
      if (beta == 0) c(0, 0) = NAN;
      const auto calls = blas::gemm_calls();
      blas::gemm(turn_a, turn_b, m, n, k, T{2}, a.data(), a.stride, b.data(), b.stride, beta,
                 c.data(), c.stride);
      EXPECT_EQ(blas::gemm_calls() - calls, blas::is_available() && k > 0 ? 1 : 0);
      for (Index row = 0; row < m; ++row) {
        for (Index column = 0; column < n; ++column) {
          double sum = beta * before(row, column);
          for (Index at = 0; at < k; ++at)
            sum +=
                2.0 * (turn_a ? a(at, row) : a(row, at)) * (turn_b ? b(column, at) : b(at, column));
          ASSERT_NEAR(c(row, column), sum, this->kTolerance);
        }
        ASSERT_EQ(c(row, n), before(row, n));
      }
    }
  }
  EXPECT_EQ(other_cblas_calls(), 0);
}

TYPED_TEST(Blas, OrthonormalRowsAreThoseOfGramSchmidt) {
  const Index n = this->kOrder;
  auto a = positive_definite<TypeParam>(n);
  auto q = a;
  blas::Lapack<TypeParam>(n + 5).orthonormalize_rows(n, q.data(), q.stride);
  for (Index row = 0; row < n; ++row) {
    EXPECT_NEAR(dot(&q(row, 0), &q(row, 0), n), 1, this->kTolerance);
    EXPECT_GT(dot(&q(row, 0), &a(row, 0), n), 0);
    for (Index earlier = 0; earlier < row; ++earlier)
      ASSERT_NEAR(dot(&q(row, 0), &a(earlier, 0), n), 0, this->kTolerance);
  }
}

TYPED_TEST(Blas, EigenvectorsAreRows) {
  const Index n = this->kOrder;
  auto a = positive_definite<TypeParam>(n);
  auto vectors = a;
  vectors(0, 1) = NAN;  // the upper triangle is not read
  std::vector<TypeParam> values(n);
  blas::Lapack<TypeParam> lapack(n);
  ASSERT_TRUE(lapack.symmetric_eigenvectors(n, vectors.data(), vectors.stride, values.data()));
  EXPECT_TRUE(std::ranges::is_sorted(values));
  for (Index pair = 0; pair < n; ++pair) {
    EXPECT_NEAR(dot(&vectors(pair, 0), &vectors(pair, 0), n), 1, this->kTolerance);
    for (Index row = 0; row < n; ++row) {
      ASSERT_NEAR(dot(&a(row, 0), &vectors(pair, 0), n), values[pair] * vectors(pair, row),
                  this->kTolerance);
    }
  }
  a(1, 0) = NAN;
  EXPECT_FALSE(lapack.symmetric_eigenvectors(n, a.data(), a.stride, values.data()));
}

TYPED_TEST(Blas, CholeskySolvesWhatIsPositiveDefinite) {
  const Index n = this->kOrder;
  auto a = positive_definite<TypeParam>(n);
  auto factor = a;
  Matrix<TypeParam> b(1, n);
  auto x = b;
  ASSERT_TRUE(blas::cholesky(n, factor.data(), factor.stride));
  blas::cholesky_solve(n, factor.data(), factor.stride, x.data());
  for (Index row = 0; row < n; ++row)
    EXPECT_NEAR(dot(&a(row, 0), x.data(), n), b(0, row), this->kTolerance);
  for (const TypeParam bad : {TypeParam{100}, TypeParam{NAN}}) {
    factor = a;
    factor(9, 2) = bad;
    EXPECT_FALSE(blas::cholesky(n, factor.data(), factor.stride));
  }
}

std::vector<float> square(Matrix<float>& a, Index n) {
  std::vector<float> c(n * n);
  blas::gemm(false, true, n, n, n, 1.0F, a.data(), a.stride, a.data(), a.stride, 0.0F, c.data(), n);
  return c;
}

void set_openblas_threads(int threads) {
  void* const library = dlopen(MLP_OPENBLAS_LIBRARY, RTLD_LAZY);
  reinterpret_cast<void (*)(int)>(dlsym(library, "openblas_set_num_threads"))(threads);
}

// Each thread multiplies until all have begun, so nearly all lose their core inside OpenBLAS.
TEST(Blas, ServesMoreThreadsThanOpenBlasHasBuffers) {
  if (blas::threading() == "openmp") set_openblas_threads(64);  // and so hold 64 buffers
  constexpr Index kOrder = 400;
  constexpr int kThreads = 300;
  Matrix<float> a(kOrder, kOrder);
  const std::vector<float> expected = square(a, kOrder);
  testing::internal::CaptureStderr();
  std::latch made(kThreads);
  std::latch begun(kThreads);
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      made.arrive_and_wait();
      begun.count_down();
      for (int round = 0; round < 3 || !begun.try_wait(); ++round) {
        EXPECT_EQ(std::memcmp(square(a, kOrder).data(), expected.data(), 4 * expected.size()), 0);
      }
    });
  }
  threads.clear();
  // OpenBLAS warns when it runs out of buffers. It then corrupts the heap, which may not show.
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(Blas, AdmitsNoMoreCallersThanItsLimit) {
  const Index limit = blas::library().most_callers;
  EXPECT_EQ(limit == 1, blas::threading() == "serial");
  std::vector<blas::Call> inside(limit);
  auto late = std::async(std::launch::async, [] { const blas::Call call; });
  EXPECT_EQ(late.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  inside.clear();
  late.get();
}

TEST(Blas, LeavesNoWorkToOtherThreads) {
  constexpr Index kOrder = 600;
  Matrix<float> a(kOrder, kOrder);
  blas::Lapack<float> lapack(kOrder);
  const auto cpu_seconds = [](clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  };
  const auto others = [&] {
    return cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
  };
  // The pthread build's threads spin for a while after they start.
  for (double last = -1; others() - last > 1e-4;) {
    last = others();
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
  const double before = others();
  square(a, kOrder);
  lapack.orthonormalize_rows(kOrder, a.data(), a.stride);
  EXPECT_LT(others() - before, 1e-3);
}

}  // namespace
