#include "core/control_group.hpp"

#include <fstream>
#include <limits>

#include "core/names.hpp"

namespace mlp {

// Each line of /proc/self/cgroup is NUMBER:CONTROLLERS:PATH, with no controllers in version 2.
std::vector<std::filesystem::path> ControlGroups::folders(const std::string& controller) const {
  std::vector<std::filesystem::path> found;
  std::ifstream groups(root_ / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::size_t begin = line.find(':') + 1;
    const std::string controllers = line.substr(begin, line.find(':', begin) - begin);
    if (!controllers.empty() && std::ranges::count(list_items(controllers), controller) == 0)
      continue;
    const auto mount = root_ / "sys/fs/cgroup" / (controllers.empty() ? "" : controller);
    for (std::filesystem::path group = line.substr(line.find('/') + 1);;
         group = group.parent_path()) {
      found.push_back(mount / group);
      if (!group.has_relative_path()) break;
    }
  }
  return found;
}

Index ControlGroups::memory_bytes() const {
  Index least = std::numeric_limits<Index>::max();
  for (const auto& folder : folders("memory")) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      if (Index limit = 0; std::ifstream(folder / name) >> limit) least = std::min(least, limit);
    }
  }
  return least;
}

Index ControlGroups::cores() const {
  Index least = std::numeric_limits<Index>::max();
  for (const auto& folder : folders("cpu")) {
    Index quota = 0;
    Index period = 0;
    std::ifstream(folder / "cpu.max") >> quota >> period;
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
    if (quota > 0 && period > 0) least = std::min(least, ceil_div(quota, period));
  }
  return least;
}

}  // namespace mlp
