#pragma once

#include "formulas/targets.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace support {

// Runs `test` once for each instruction set that the library and this CPU both have.
template <class Test>
void for_each_simd_target(const Test& test) {
  const auto use = [](std::int64_t target) {
    hwy::SetSupportedTargetsForTest(target);
    hwy::GetChosenTarget().DeInit();
  };
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    use(target);
    test();
  }
  use(0);
}

}  // namespace support
