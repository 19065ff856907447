#pragma once

#include "support/problem.hpp"

namespace support {

constexpr double kRounding = 2e-5;
constexpr int kBatch = 120;  // divides by 2, 3 and 4
constexpr int kRows = 4 * kBatch;
constexpr int kInputs = 96;
constexpr int kOutputs = 4;

// Wide enough for the engine to use threads and OpenBLAS, and smooth, so that rounding stays small.
inline Settings short_run(const Settings& changes = {}) {
  return Settings{{"hidden", "160,128"},    {"activation", "tanh"},
                  {"optimizer", "sgd"},     {"lr", "0.125"},
                  {"schedule", "constant"}, {"batch", std::to_string(kBatch)},
                  {"order", "sequential"},  {"epochs", "2"},
                  {"validation", "0"},      {"patience", "0"}} |
         changes;
}

}  // namespace support
