# What libmlp itself links, as the targets in MLP_DEPENDENCIES. This file is installed too, to find
# them again for users of the static library.
find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(hwy 1.0 CONFIG REQUIRED)

# Debian keeps its three OpenBLAS builds in folders of their own and points the default at the
# pthread one. Naming the OpenMP build's folder puts it on the run path. FindBLAS is no help: it
# takes the default, or MKL from a conda prefix.
find_library(MLP_OPENBLAS_LIBRARY NAMES openblas PATH_SUFFIXES openblas-openmp REQUIRED)
find_path(MLP_OPENBLAS_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas-openmp openblas REQUIRED)
if(NOT TARGET mlp::openblas)
  add_library(mlp::openblas UNKNOWN IMPORTED)
endif()
set_target_properties(mlp::openblas PROPERTIES
  IMPORTED_LOCATION ${MLP_OPENBLAS_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${MLP_OPENBLAS_INCLUDE_DIR})

set(MLP_DEPENDENCIES mlp::openblas OpenMP::OpenMP_CXX hdf5::hdf5 hwy::hwy Threads::Threads)

# The headers of a parallel HDF5 include MPI's.
if(HDF5_IS_PARALLEL)
  find_package(MPI REQUIRED COMPONENTS C)
  list(APPEND MLP_DEPENDENCIES MPI::MPI_C)
endif()
