// Activations and transforms as source code, in the notation of code.hpp.
#pragma once

#include "exchange/network.hpp"
#include "exchange/source/code.hpp"

namespace mlp::exchange {

// Expressions, which hold until the next formula is written.
struct Formula {
  std::string value;
  std::string slope;
};

// Writes the statements that lead up to an elementwise activation of the variable `a`. They have
// no branches and call no library, so that compilers vectorise them, and they pass NaN through.
// If only dense layers read it, it may be off by a last place of 1 even where it is tiny, or pass
// its bounds by that much.
Formula activation_formula(Code& code, const Function& activation, bool feeds_layers);

// A transform, or its inverse, of the float64 variable `u`.
Formula transform_formula(const Code& code, const Transform& transform, bool inverse);

}  // namespace mlp::exchange
