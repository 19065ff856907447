find_package(benchmark CONFIG REQUIRED)
find_package(nlohmann_json 3 CONFIG REQUIRED)

add_executable(mlp_benchmarks calls.cpp latency.cpp main.cpp networks.cpp training.cpp workloads.cpp)
target_compile_definitions(mlp_benchmarks PRIVATE
  MLP_WORKLOADS_FILE="${CMAKE_CURRENT_SOURCE_DIR}/workloads.json")
target_link_libraries(mlp_benchmarks PRIVATE
  mlp_table benchmark::benchmark nlohmann_json::nlohmann_json hwy::hwy OpenMP::OpenMP_CXX)

# FANN is the peer for single rows. Its float32 build is the faster one.
find_library(MLP_FANN_LIBRARY floatfann)
if(MLP_FANN_LIBRARY)
  target_sources(mlp_benchmarks PRIVATE fann.cpp)
  target_compile_definitions(mlp_benchmarks PRIVATE MLP_WITH_FANN)
  target_link_libraries(mlp_benchmarks PRIVATE ${MLP_FANN_LIBRARY})
endif()

add_executable(mlp_kernel_benchmarks kernels.cpp)
target_link_libraries(mlp_kernel_benchmarks PRIVATE mlp_objects benchmark::benchmark)

add_subdirectory(exchange)
add_subdirectory(hpc)
