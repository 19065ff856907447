# The programs behind the figures in docs/hpc.md and docs/fortran.md.
include_directories(${PROJECT_SOURCE_DIR}/lib)

add_executable(bench_stream stream.cpp)
target_link_libraries(bench_stream PRIVATE mlp::mlp)

if(MLP_WITH_MPI)
  add_executable(bench_ranks ranks.cpp)
  target_link_libraries(bench_ranks PRIVATE mlp::mlp_mpi)
endif()

if(MLP_WITH_FORTRAN)
  find_package(OpenMP REQUIRED COMPONENTS Fortran)
  add_executable(bench_fortran latency.f90 latency.c)
  target_link_libraries(bench_fortran PRIVATE mlp::mlp_fortran OpenMP::OpenMP_Fortran)
endif()
