#include "blas/blas.hpp"
#include "capi/handles.hpp"
#include "core/team.hpp"
#include "io/limits.hpp"
#include "kernels/machine.hpp"

using namespace mlp;
using namespace mlp::capi;

void* mlp_alloc(size_t bytes) { return allocate_aligned(bytes); }

void mlp_free(void* memory) { std::free(memory); }

const char* mlp_version() { return MLP_VERSION; }

const char* mlp_system_info(const char* name) {
  thread_local std::string text;
  return accessor([&] {
    const std::map<std::string_view, std::string> facts{
        {"simd", kernels::simd_name()},
        {"blas", blas::build()},
        {"blas_core", blas::core()},
        {"blas_threading", blas::threading()},
        {"blas_advice", blas::advice(kernels::simd_lanes())},
        {"threads", to_text(thread_limit(0))},
        {"memory_budget", to_text(io::default_memory_budget())}};
    const auto fact = facts.find(non_null(name, "name"));
    if (fact == facts.end()) fail(MLP_ERROR_ARGUMENT, "there is no fact named '", name, "'");
    return (text = fact->second).c_str();
  });
}

mlp_status mlp_measure_peak(int threads, double* gflops) {
  return guarded([&] {
    check_size(threads, 0, MLP_MAX_THREADS, "the number of threads");
    deref(gflops, "gflops") = kernels::measure_peak_gflops(thread_limit(threads));
  });
}
