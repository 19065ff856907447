cmake_minimum_required(VERSION 3.21)
project(mlp VERSION 0.1.0 DESCRIPTION "Multilayer perceptrons on CPUs" LANGUAGES C CXX)

option(MLP_BUILD_TOOL "Build the mlp command" ${PROJECT_IS_TOP_LEVEL})
option(MLP_BUILD_TESTS "Build the tests" OFF)
option(MLP_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(MLP_WERROR "Treat compiler warnings as errors" OFF)
set(MLP_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(cmake/CompilerFlags.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(lib)
if(MLP_BUILD_TOOL)
  add_subdirectory(lib/table)
  add_subdirectory(apps)
endif()

if(MLP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
