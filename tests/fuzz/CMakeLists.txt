# libFuzzer targets. They need Clang and a build of their own:
#   CC=clang CXX=clang++ cmake -S . -B build/fuzz -G Ninja -DMLP_BUILD_FUZZERS=ON

# mlp_add_fuzzer(NAME LIBRARY...) makes the program fuzz_NAME of NAME.cpp in this folder.
function(mlp_add_fuzzer name)
  add_executable(fuzz_${name} ${name}.cpp)
  target_include_directories(fuzz_${name} PRIVATE ..)
  target_compile_definitions(fuzz_${name} PRIVATE MLP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

if(MLP_BUILD_TOOL)
  mlp_add_fuzzer(table mlp_table)
  mlp_add_fuzzer(idx mlp_table)
  mlp_add_fuzzer(npy mlp_table)
endif()
mlp_add_fuzzer(checkpoint mlp::mlp hdf5::hdf5)
target_sources(fuzz_checkpoint PRIVATE ../support/graphs.cpp ../support/graph_reference.cpp ../support/reference.cpp)
target_include_directories(fuzz_checkpoint PRIVATE ../../lib)
