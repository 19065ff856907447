#include "blas/library.hpp"

#include <dlfcn.h>
#include <omp.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <vector>

#include "core/error.hpp"

namespace mlp::blas {
namespace {

// OpenBLAS maps a buffer of this size for each of its threads when it is loaded, and one for each
// concurrent caller. It retries a failed mapping for ever.
constexpr Index kBufferBytes = Index{128} << 20U;

template <class Function>
void find(void* handle, const std::string& name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(handle, name.c_str()));
  if (function == nullptr) fail(MLP_ERROR_INTERNAL, MLP_OPENBLAS_SONAME " has no ", name);
}

template <class Function>
auto query(void* handle, const std::string& name) {
  Function* function = nullptr;
  find(handle, name, function);
  return function();
}

template <class T>
void find_routines(void* handle, const std::string& type, Routines<T>& routines) {
  find(handle, "cblas_" + type + "gemm", routines.gemm);
  find(handle, type + "geqrf_", routines.geqrf);
  find(handle, type + "orgqr_", routines.orgqr);
  find(handle, type + "syevd_", routines.syevd);
  find(handle, type + "potrf_", routines.potrf);
  find(handle, type + "potrs_", routines.potrs);
}

// By `ulimit -v`, `ulimit -d` or strict overcommit.
bool memory_is_capped() {
  for (const int resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) return true;
  }
  return std::ifstream("/proc/sys/vm/overcommit_memory").get() == '2';
}

// Whether that many buffers would take at most half of the memory that the process may still map.
bool has_room_for(Index buffers) {
  const auto bytes = static_cast<std::size_t>(2 * buffers * kBufferBytes);
  void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return memory != MAP_FAILED && munmap(memory, bytes) == 0;
}

// At least as many threads as any build starts with.
Index threads_at_load() {
  const auto setting = [](const char* name) {
    const char* const text = std::getenv(name);
    return text == nullptr ? 0 : std::strtol(text, nullptr, 10);
  };
  const Index cpus = sysconf(_SC_NPROCESSORS_CONF);
  if (setting("OMP_NUM_THREADS") <= 0) return cpus;
  return std::min<Index>(cpus, std::max({setting("OMP_NUM_THREADS"), setting("GOTO_NUM_THREADS"),
                                         setting("OPENBLAS_NUM_THREADS")}));
}

// In the order that the loader would follow for a linked library: the copy that the host has
// loaded, LD_LIBRARY_PATH, the folder that libmlp was built with, and the system's default.
void* open_library() {
  if (void* handle = dlopen(MLP_OPENBLAS_SONAME, RTLD_LAZY | RTLD_NOLOAD)) return handle;
  if (const Index buffers = threads_at_load() + 1; memory_is_capped() && !has_room_for(buffers)) {
    fail(MLP_ERROR_MEMORY, "its buffers would take ", buffers * kBufferBytes >> 20U,
         " MB, more than half of what this process may map; raise `ulimit -v` or lower "
         "OMP_NUM_THREADS");
  }
  const char* const user_folders = secure_getenv("LD_LIBRARY_PATH");
  std::istringstream folders(
      concat(user_folders == nullptr ? "" : user_folders, ":" MLP_OPENBLAS_FOLDER));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (folder.empty()) continue;
    if (void* handle = dlopen((folder + "/" MLP_OPENBLAS_SONAME).c_str(), RTLD_LAZY)) return handle;
  }
  if (void* handle = dlopen(MLP_OPENBLAS_SONAME, RTLD_LAZY)) return handle;
  fail(MLP_ERROR_INTERNAL, dlerror());
}

// The serial build shares its work buffers without a lock, and then returns wrong products. The
// others have 2 x MAX_THREADS buffers, and at least 50. Their own threads keep up to half, and a
// caller past the last buffer writes out of bounds.
Index callers_allowed_by(const Library& library) {
  if (library.threading == Threading::serial) return 1;
  constexpr std::string_view kKey = "MAX_THREADS=";
  const std::size_t at = library.build.find(kKey);
  const Index threads =
      at == std::string::npos ? 0 : std::strtol(&library.build[at + kKey.size()], nullptr, 10);
  return std::clamp<Index>(threads, 25, kMostCallers);
}

// Under a cap on memory, has OpenBLAS map its callers' buffers now, while there is room, and
// returns how many it has. It keeps them once they are freed.
Index reserve_buffers(void* handle, Index wanted) {
  if (!has_room_for(1)) fail(MLP_ERROR_MEMORY, "`ulimit -v` leaves no room for its buffers");
  while (wanted > 1 && !has_room_for(wanted)) wanted /= 2;
  void* (*allocate)(int) = nullptr;
  void (*release)(void*) = nullptr;
  find(handle, "blas_memory_alloc", allocate);
  find(handle, "blas_memory_free", release);
  std::vector<void*> buffers(wanted);
  for (void*& buffer : buffers) buffer = allocate(0);
  for (void* buffer : buffers) release(buffer);
  return wanted;
}

ThreadCount find_thread_count(void* handle, Threading threading) {
  ThreadCount count{};
  if (threading == Threading::openmp) {
    // OpenBLAS binds to the host's OpenMP runtime if there is one, and else to its own.
    void* const host = dlopen(nullptr, RTLD_LAZY);
    void* const runtime = dlsym(host, "omp_get_max_threads") != nullptr ? host : handle;
    find(runtime, "omp_get_max_threads", count.get);
    find(runtime, "omp_set_num_threads", count.set);
  } else {
    find(handle, "openblas_get_num_threads", count.get);
    find(handle, "openblas_set_num_threads", count.set);
  }
  return count;
}

Library load() try {
  void* const handle = open_library();
  Library library;
  library.build = query<decltype(openblas_get_config)>(handle, "openblas_get_config");
  library.core = query<decltype(openblas_get_corename)>(handle, "openblas_get_corename");
  library.threading = Threading{query<int()>(handle, "openblas_get_parallel")};
  if ((library.build.find("USE64BITINT") != std::string::npos) != (sizeof(blasint) == 8))
    fail(MLP_ERROR_INTERNAL, "its integers have another size than libmlp was built for");
  find_routines(handle, "s", library.floats);
  find_routines(handle, "d", library.doubles);
  library.thread_count = find_thread_count(handle, library.threading);

  const Index cores = omp_get_num_procs();
  library.most_callers = callers_allowed_by(library);
  if (memory_is_capped())
    library.most_callers = reserve_buffers(handle, std::min(library.most_callers, cores));
  library.serves_all_cores =
      library.threading != Threading::serial && library.most_callers >= cores;
  return library;
} catch (const std::exception& error) {
  return {.failure = concat("OpenBLAS is not loaded: ", error.what())};
}

// Loading it with libmlp means that no call, and no fork, meets it half loaded.
[[maybe_unused]] const Library& loaded_at_start = library();

}  // namespace

const Library& library() {
  // It is never destroyed, because the host's threads may still predict during exit().
  static const Library& loaded = *new Library(load());
  return loaded;
}

}  // namespace mlp::blas
