#include "blas/blas.hpp"

#include "kernels/products.hpp"

namespace mlp::kernels {

bool blas_trims(const Product& product, Index used) {
  return product.columns - used >= kLineFloats / 2 && std::min(product.rows, product.depth) >= 32;
}

void multiply_blas(const Product& product, Index used) {
  const bool trims = blas_trims(product, used);
  for (Index row = 0; trims && !product.accumulate && row < product.rows; ++row)
    std::fill_n(product.c.row(row) + product.columns - kLineFloats, kLineFloats, 0.0F);

  const bool transposed = product.a_depth_step != 1;
  blas::gemm(transposed, false, product.rows, trims ? used : product.columns, product.depth, 1.0F,
             product.a, transposed ? product.a_depth_step : product.a_row_step, product.b.data,
             product.b.stride, product.accumulate ? 1.0F : 0.0F, product.c.data, product.c.stride);
}

}  // namespace mlp::kernels
