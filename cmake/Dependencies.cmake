# What libmlp itself links, as the targets in MLP_DEPENDENCIES. This file is installed too, to find
# them again for users of the static library.
find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(hwy 1.0 CONFIG REQUIRED)

set(MLP_DEPENDENCIES OpenMP::OpenMP_CXX hdf5::hdf5 hwy::hwy Threads::Threads ${CMAKE_DL_LIBS})

# The headers of a parallel HDF5 include MPI's.
if(HDF5_IS_PARALLEL)
  find_package(MPI REQUIRED COMPONENTS C)
  list(APPEND MLP_DEPENDENCIES MPI::MPI_C)
endif()
