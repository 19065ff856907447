#pragma once

#include "formulas/targets.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace support {

// 0 goes back to the best.
inline void use_simd_target(std::int64_t target) {
  hwy::SetSupportedTargetsForTest(target);
  hwy::GetChosenTarget().DeInit();
}

// Runs `test` once for each instruction set that the library and this CPU both have.
template <class Test>
void for_each_simd_target(const Test& test) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    use_simd_target(target);
    test();
  }
  use_simd_target(0);
}

}  // namespace support
