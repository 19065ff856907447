// What the environment says about the launcher that started this process.
#pragma once

#include <optional>
#include <string>

namespace mlp::app {

struct Launch {
  std::string sign;  // the variable that tells, as NAME=VALUE
  int rank = 0;
  std::optional<int> size = 1;  // some launchers give only the rank

  [[nodiscard]] bool allows_size(int processes) const {
    return size ? processes == *size : processes > rank;
  }
};

Launch find_launch();

}  // namespace mlp::app
