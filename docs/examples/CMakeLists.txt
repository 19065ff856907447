# The examples, built against an installed libmlp:
#   cmake -S docs/examples -B build/examples -DCMAKE_PREFIX_PATH=$HOME/.local
cmake_minimum_required(VERSION 3.21)
project(mlp_examples LANGUAGES C CXX)

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
endif()
find_package(mlp 0.1 REQUIRED COMPONENTS static OPTIONAL_COMPONENTS fortran mpi)

add_executable(train train.c)
target_link_libraries(train PRIVATE mlp::mlp m)

add_executable(online online.cpp)
target_link_libraries(online PRIVATE mlp::mlp_static)

add_executable(potential potential.cpp)
target_link_libraries(potential PRIVATE mlp::mlp)

if(mlp_fortran_FOUND)
  find_package(OpenMP REQUIRED COMPONENTS Fortran)
  add_executable(solver solver.f90)
  target_link_libraries(solver PRIVATE mlp::mlp_fortran OpenMP::OpenMP_Fortran)
  foreach(name adjoint equation_of_state)
    add_executable(${name} ${name}.f90)
    target_link_libraries(${name} PRIVATE mlp::mlp_fortran)
  endforeach()
endif()

if(mlp_mpi_FOUND)
  add_executable(train_mpi train_mpi.c)
  target_link_libraries(train_mpi PRIVATE mlp::mlp_mpi m)
endif()
