#include "io/limits.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <limits>

#include "core/control_group.hpp"
#include "core/error.hpp"

namespace mlp::io {

Index usable_memory() {
  static const Index machine = std::min<Index>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                                               ControlGroups().memory_bytes());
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
