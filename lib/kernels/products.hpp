// Matrix products on one tile. All matrices but `a` are aligned, with padded rows.
#pragma once

#include <cstdint>

#include "core/real.hpp"

namespace mlp::kernels::inline MLP_REAL {

// c (rows x columns) = a (rows x depth) * b (depth x columns), or c += that.
struct Product {
  Index rows;
  Index columns;  // a multiple of kLineValues
  Index depth;
  const Real* a;
  Index a_row_step;  // one of the two steps is 1
  Index a_depth_step;
  ConstMatrix b;
  Matrix c;
  bool accumulate;
};

// Through cblas_sgemm. Columns of b past `used` are padding.
void multiply_blas(const Product& product, Index used);
// Whether it leaves that padding out. OpenBLAS has its own way with up to half a cache line of
// columns, which pays on a large enough tile.
bool blas_trims(const Product& product, Index used);

// In registers, without a library call's overhead: for a few rows and for narrow layers.
void multiply_direct(const Product& product);

// The cache line of c that follows the product's columns, where only `used` of its columns are not
// padding. `a` is a padded matrix, either way round, and the depth at most kMostThinDepth.
constexpr Index kMostThinDepth = 128;
bool thin_pays(const Product& product, Index used);
void multiply_thin(const Product& product, Index used);

// Zeros are skipped by masks, each with a bit for up to this many elements of a row of `a`.
constexpr Index kMaskBits = 64;
using Mask = std::uint64_t;

// For a depth of at most kMaskBits, with one mask a row.
void multiply_sparse(const Product& product, const Mask* masks);

// Sets masks[block * mask_stride + row] for each block of kMaskBits columns, and returns how many
// elements are not zero. NaN is not zero.
Index find_nonzeros(ConstMatrix matrix, Index rows, Index columns, Mask* masks, Index mask_stride);

// Turns the masks of up to kMaskBits rows into those of kMaskBits columns.
void transpose_masks(const Mask* of_rows, Index rows, Mask* of_columns);

// The same product with b stored as (columns x depth), for a few rows. Here `columns` is any
// number and `depth` a multiple of kLineValues; `a` is row-major and aligned. c's padding gets 0.
void multiply_by_transposed(const Product& product);

// The same through BLAS, where `depth` is any number too.
void multiply_blas_by_transposed(const Product& product);

// to (columns x padded rows) = from (rows x columns), where `columns` is a multiple of kLineValues.
void transpose(ConstMatrix from, Index rows, Index columns, Matrix to);

}  // namespace mlp::kernels::inline MLP_REAL
