# Finds the OpenBLAS that libmlp opens at run time, and sets openblas_folder and openblas_soname.
#
# Its OpenMP build is preferred. Debian keeps that in a folder of its own, and Fedora and RHEL name
# it openblaso. FindBLAS is no help: it takes the default build, or MKL from a conda prefix.
find_library(MLP_OPENBLAS_LIBRARY NAMES openblaso openblas NAMES_PER_DIR
  PATH_SUFFIXES openblas-openmp REQUIRED)
find_path(MLP_OPENBLAS_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas-openmp openblas REQUIRED)

cmake_path(GET MLP_OPENBLAS_LIBRARY PARENT_PATH openblas_folder)
execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${MLP_OPENBLAS_LIBRARY} OUTPUT_VARIABLE openblas_headers)
if(NOT openblas_headers MATCHES "SONAME +([^\n]+)")
  message(FATAL_ERROR "libmlp needs OpenBLAS as a shared library, which ${MLP_OPENBLAS_LIBRARY} is not")
endif()
set(openblas_soname ${CMAKE_MATCH_1})
