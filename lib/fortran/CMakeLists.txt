# These libraries are static: their symbols, like the .mod files, belong to one Fortran compiler.
set(CMAKE_Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/modules)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_library(mlp_fortran STATIC mlp.f90)
# Ninja does not follow Fortran's include lines.
file(GLOB_RECURSE included CONFIGURE_DEPENDS *.f90 *.inc)
set_property(SOURCE mlp.f90 mlp_exchange.f90 mlp_mpi.f90 PROPERTY OBJECT_DEPENDS ${included})
add_library(mlp::mlp_fortran ALIAS mlp_fortran)
target_include_directories(mlp_fortran PUBLIC $<BUILD_INTERFACE:${CMAKE_Fortran_MODULE_DIRECTORY}>)
target_link_libraries(mlp_fortran PUBLIC mlp)
# Keeps the rare paths, which pack arrays, out of the common ones.
target_compile_options(mlp_fortran PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-fno-inline>)

if(MLP_WITH_MPI)
  add_library(mlp_mpi_fortran STATIC mlp_mpi.f90)
  add_library(mlp::mlp_mpi_fortran ALIAS mlp_mpi_fortran)
  target_link_libraries(mlp_mpi_fortran PUBLIC mlp_fortran PRIVATE mlp_mpi)
endif()

if(TARGET mlp_exchange)
  add_library(mlp_exchange_fortran STATIC mlp_exchange.f90)
  add_library(mlp::mlp_exchange_fortran ALIAS mlp_exchange_fortran)
  target_link_libraries(mlp_exchange_fortran PUBLIC mlp_fortran mlp_exchange)
endif()
