// The body of a procedure that takes rows through a network.
#pragma once

#include "exchange/network.hpp"
#include "exchange/source/code.hpp"

namespace mlp::exchange {

// Each reads the array `x` and writes the array `y`.
enum class Kernel {
  row,      // one row, with a layer's units in the SIMD lanes
  block,    // `lanes` rows, one in each SIMD lane
  jacobian  // one row, and into `jacobian` its derivatives by `lanes` inputs at a time
};

// The numbers that a kernel keeps on the stack, for each of its lanes.
Index stack_values(const Network& network);

void write_kernel(Code& code, const Network& network, Kernel kernel, Index lanes);

}  // namespace mlp::exchange
