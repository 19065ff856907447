add_library(mlp_mpi SHARED calls.cpp group.cpp mailboxes.cpp)
add_library(mlp::mlp_mpi ALIAS mlp_mpi)
target_include_directories(mlp_mpi PRIVATE ..)
# The installed package adds MPI itself, for whichever language the host has.
target_link_libraries(mlp_mpi PUBLIC mlp $<BUILD_INTERFACE:MPI::MPI_C>)
set_target_properties(mlp_mpi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# MPI keeps a callback into this library for as long as a communicator lives.
target_link_options(mlp_mpi PRIVATE LINKER:-z,nodelete)
mlp_export_c_api_only(mlp_mpi)
