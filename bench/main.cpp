#include <hwy/targets.h>

#include "workloads.hpp"

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  // With OPENBLAS_CORETYPE=Haswell too, this stands for a CPU without AVX-512.
  if (argc > 1 && std::string_view(argv[argc - 1]) == "--avx2") {
    hwy::DisableTargets(HWY_AVX2 - 1);  // better targets have lower bits
    --argc;
  }
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  for (const char* fact : {"simd", "blas", "blas_core", "blas_advice"}) {
    if (*mlp_system_info(fact) != '\0') benchmark::AddCustomContext(fact, mlp_system_info(fact));
  }
  mlp::bench::add_headline_training();
  mlp::bench::add_latency();
  mlp::bench::add_calls();
  mlp::bench::add_networks();
  benchmark::RunSpecifiedBenchmarks();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
