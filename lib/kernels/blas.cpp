#include "blas/blas.hpp"

#include "kernels/products.hpp"

namespace mlp::kernels::inline MLP_REAL {

bool blas_trims(const Product& product, Index used) {
  return product.columns - used >= kLineValues / 2 && std::min(product.rows, product.depth) >= 32;
}

void multiply_blas(const Product& product, Index used) {
  const bool trims = blas_trims(product, used);
  for (Index row = 0; trims && !product.accumulate && row < product.rows; ++row)
    std::fill_n(product.c.row(row) + product.columns - kLineValues, kLineValues, Real{0});

  const bool transposed = product.a_depth_step != 1;
  blas::gemm(transposed, false, product.rows, trims ? used : product.columns, product.depth,
             Real{1}, product.a, transposed ? product.a_depth_step : product.a_row_step,
             product.b.data, product.b.stride, product.accumulate ? Real{1} : Real{0},
             product.c.data, product.c.stride);
}

void multiply_blas_by_transposed(const Product& product) {
  if (product.rows == 0) return;
  for (Index row = 0; !product.accumulate && row < product.rows; ++row)
    std::fill(product.c.row(row) + product.columns, product.c.row(row) + padded(product.columns),
              Real{0});
  blas::gemm(false, true, product.rows, product.columns, product.depth, Real{1}, product.a,
             product.a_row_step, product.b.data, product.b.stride,
             product.accumulate ? Real{1} : Real{0}, product.c.data, product.c.stride);
}

}  // namespace mlp::kernels::inline MLP_REAL
