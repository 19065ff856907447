find_package(Eigen3 3.4 CONFIG QUIET)
if(Eigen3_FOUND)
  find_package(fmt 9 CONFIG REQUIRED)
  add_executable(mlp_beside_eigen beside_eigen.cpp)
  target_include_directories(mlp_beside_eigen PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  # The peer gets its best form, so this program runs only on the machine that built it.
  target_compile_options(mlp_beside_eigen PRIVATE -O3 -march=native $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  target_link_libraries(mlp_beside_eigen PRIVATE mlp::mlp_exchange Eigen3::Eigen fmt::fmt
    OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
endif()
