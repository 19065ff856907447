// libmlp's own products beside cblas_sgemm on the same tiles. An own kernel keeps a class of
// products only while it is at least 15% faster here.
#include <benchmark/benchmark.h>

#include <random>

#include "core/error.hpp"
#include "kernels/products.hpp"

namespace {

using namespace mlp;

struct Shape {
  const char* kind;
  Index rows, depth, columns;
  bool transposed = false;
  double zeros = 0;
};

void multiply(benchmark::State& state, const Shape& shape, bool own) {
  // Enough different tiles that the branch predictor cannot learn where the zeros are.
  const Index variety = shape.zeros > 0 ? 64 : 1;
  const Index stride = padded(shape.transposed ? shape.rows : shape.depth);
  const Index size = stride * (shape.transposed ? shape.depth : shape.rows);
  const Index columns = padded(shape.columns);
  Buffer<float> a(variety * size), b(shape.depth * columns, 1), c(shape.rows * columns);
  std::minstd_rand random(1);
  for (float& value : a) value = std::bernoulli_distribution(shape.zeros)(random) ? 0 : 1;
  std::vector<kernels::Mask> masks(shape.rows);
  Index calls = 0;
  while (state.KeepRunning()) {
    const float* const tile = &a[(calls++ & (variety - 1)) * size];
    kernels::Product product{shape.rows,
                             columns,
                             shape.depth,
                             tile,
                             shape.transposed ? 1 : stride,
                             shape.transposed ? stride : 1,
                             {b.data(), columns},
                             {c.data(), columns},
                             false};
    if (!own) {
      kernels::multiply_blas(product, shape.columns);
    } else if (shape.columns < kLineValues) {
      product.columns = 0;
      kernels::multiply_thin(product, shape.columns);
    } else if (shape.zeros == 0) {
      kernels::multiply_direct(product);
    } else {
      kernels::find_nonzeros({tile, stride}, shape.rows, shape.depth, masks.data(), 0);
      kernels::multiply_sparse(product, masks.data());
    }
  }
  state.counters["GFLOP"] = {
      2e-9 * static_cast<double>(calls * shape.rows * shape.depth * shape.columns),
      benchmark::Counter::kIsRate};
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<Shape> shapes;
  for (const double zeros : {0.4, 0.5, 0.8}) shapes.push_back({"zeros", 64, 64, 128, false, zeros});
  shapes.push_back({"zeros", 64, 64, 64, false, 0.8});
  for (const Index rows : {1, 2, 4}) {
    shapes.push_back({"few_rows", rows, 64, 128});
    shapes.push_back({"few_rows", 64, rows, 128, true});
  }
  for (const Index units : {1, 2, 3, 4, 8, 10, 16, 32, 48, 64}) {
    for (const Index inputs : {4, 16, 64}) {
      if (units < kLineValues && inputs < 64) continue;
      shapes.push_back({"narrow", 64, inputs, units});
      shapes.push_back({"narrow", inputs, 64, units, true});
    }
  }
  for (const Shape& shape : shapes) {
    for (const bool own : {true, false}) {
      const std::string name =
          concat(shape.kind, "/", shape.rows, "x", shape.depth, "x", shape.columns,
                 shape.transposed ? "_transposed" : "",
                 shape.zeros > 0 ? concat("_zeros:", shape.zeros) : "", own ? "/own" : "/sgemm");
      benchmark::RegisterBenchmark(name.c_str(), multiply, shape, own);
    }
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
