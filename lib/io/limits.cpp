#include "io/limits.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <limits>

#include "core/error.hpp"

namespace mlp::io {
namespace {

// Batch schedulers and containers set this, on the process's group or on one above it.
Index control_group_limit() {
  Index least = std::numeric_limits<Index>::max();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    std::filesystem::path group = line.substr(line.find('/') + 1);
    for (;; group = group.parent_path()) {
      std::ifstream file(root / group / (unified ? "memory.max" : "memory.limit_in_bytes"));
      if (Index limit = 0; file >> limit) least = std::min(least, limit);
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

}  // namespace

Index usable_memory() {
  static const Index machine =
      std::min<Index>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), control_group_limit());
  rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &address_space);
  return static_cast<Index>(std::min<rlim_t>(machine, address_space.rlim_cur));
}

void check_declared_bytes(Index bytes, Index file_bytes) {
  // gzip shrinks by 1,032 at most; the rest is room for better filters.
  constexpr Index kMostExpansion = 2048;
  constexpr Index kAlwaysAllowed = Index{256} << 20U;
  if (bytes > kAlwaysAllowed && bytes / kMostExpansion > file_bytes) {
    fail(MLP_ERROR_LIMIT, "it declares ", bytes == std::numeric_limits<Index>::max() ? "over " : "",
         bytes, " bytes, past the limit of ", kMostExpansion, " times the file's ", file_bytes);
  }
}

void check_fits_memory(Index bytes) {
  constexpr Index kSurelyFits = Index{16} << 20U;  // spares small files the look-up
  if (bytes > kSurelyFits && bytes > usable_memory()) {
    fail(MLP_ERROR_LIMIT, "it needs ", bytes, " bytes, past the limit of ", usable_memory(),
         " bytes of memory that this process may use");
  }
}

}  // namespace mlp::io
