# A host in C that takes libmlp in with FetchContent. The test only configures it, since building
# would compile the library a second time.
cmake_minimum_required(VERSION 3.21)
project(host LANGUAGES C)

foreach(package GTest benchmark CLI11 fmt nlohmann_json Protobuf MPI)
  set(CMAKE_DISABLE_FIND_PACKAGE_${package} ON)
endforeach()
include(FetchContent)
FetchContent_Declare(mlp SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
FetchContent_MakeAvailable(mlp)

add_executable(train ${mlp_SOURCE_DIR}/docs/examples/train.c)
target_link_libraries(train PRIVATE mlp::mlp m)

if(TARGET mlp_tool OR TARGET mlp_fortran OR TARGET package OR CMAKE_BUILD_TYPE OR CMAKE_CXX_STANDARD)
  message(FATAL_ERROR "libmlp brought more than its library into the host project")
endif()
