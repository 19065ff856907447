// What the kernels can do on this CPU.
#pragma once

#include "core/index.hpp"

namespace mlp::kernels {

// Highway's name for the instruction set in use, and the floats in one of its vectors.
const char* simd_name();
Index simd_lanes();

// Bytes in one core's level-2 cache.
Index l2_cache_bytes();

// The rate of independent fused multiply-adds on `threads` threads at once.
double measure_peak_gflops(Index threads);

}  // namespace mlp::kernels
