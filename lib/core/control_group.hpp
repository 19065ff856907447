// The limits that batch schedulers and containers set on this process's control groups, or on
// groups above them. Both versions of cgroups are read.
#pragma once

#include <filesystem>
#include <vector>

#include "core/index.hpp"

namespace mlp {

class ControlGroups {
 public:
  // `root` holds proc/ and sys/.
  explicit ControlGroups(std::filesystem::path root = "/") : root_(std::move(root)) {}

  // Each is the largest Index if there is no limit.
  [[nodiscard]] Index memory_bytes() const;
  [[nodiscard]] Index cores() const;  // the quota on CPU time, rounded up

 private:
  [[nodiscard]] std::vector<std::filesystem::path> folders(const std::string& controller) const;

  std::filesystem::path root_;
};

}  // namespace mlp
