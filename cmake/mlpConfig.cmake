# find_package(mlp) gives mlp::mlp, which needs nothing else. The components:
#   static   mlp::mlp_static, with OpenMP, HDF5 and Highway found again
#   fortran  mlp::mlp_fortran
#   exchange mlp::mlp_exchange and, with fortran, mlp::mlp_exchange_fortran
#   mpi      mlp::mlp_mpi and, with fortran, mlp::mlp_mpi_fortran, with MPI found
include(CMakeFindDependencyMacro)
include(${CMAKE_CURRENT_LIST_DIR}/mlpTargets.cmake)

foreach(mlp_component IN LISTS mlp_FIND_COMPONENTS)
  if(TARGET mlp::mlp_${mlp_component})
    set(mlp_${mlp_component}_FOUND TRUE)
  elseif(mlp_FIND_REQUIRED_${mlp_component})
    set(mlp_NOT_FOUND_MESSAGE "This libmlp was built without the component '${mlp_component}'.")
    set(mlp_FOUND FALSE)
    return()
  endif()
endforeach()

if(mlp_static_FOUND)
  enable_language(C)
  enable_language(CXX)
  include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
endif()

if(mlp_mpi_FOUND)
  foreach(mlp_language C CXX Fortran)
    if(CMAKE_${mlp_language}_COMPILER_LOADED)
      find_dependency(MPI COMPONENTS ${mlp_language})
      if(mlp_language STREQUAL "Fortran" AND TARGET mlp::mlp_mpi_fortran)
        target_link_libraries(mlp::mlp_mpi_fortran INTERFACE MPI::MPI_Fortran)
      elseif(NOT mlp_language STREQUAL "Fortran")
        target_link_libraries(mlp::mlp_mpi INTERFACE MPI::MPI_${mlp_language})
      endif()
    endif()
  endforeach()
endif()
