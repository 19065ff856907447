// The formulas, the kernels and the engine are written once, on the type Real, and compiled twice:
// as they are for float32, and with MLP_IN_FLOAT64 defined for float64. Each copy has an inline
// namespace of its own. No other code includes this header; it goes through engine/engine.hpp.
#pragma once

#include "core/buffer.hpp"

#ifdef MLP_IN_FLOAT64
#define MLP_REAL in_float64
#else
#define MLP_REAL in_float32
#endif

namespace mlp::inline MLP_REAL {

#ifdef MLP_IN_FLOAT64
using Real = double;
#else
using Real = float;
#endif
inline constexpr bool kIsFloat64 = sizeof(Real) == sizeof(double);

using Matrix = MatrixView<Real>;
using ConstMatrix = MatrixView<const Real>;

}  // namespace mlp::inline MLP_REAL
