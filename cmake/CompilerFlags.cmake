# Flags for all of the project's own code. Never add -march=native (the kernels are chosen at run
# time) or -ffast-math (linking with it changes the host's floating-point mode).
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)

set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${warnings}>")
# GCC 12 sees overlapping copies in every std::string concatenation (GCC bug 105329).
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>)
add_compile_options("$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-std=f2008;-Wall;-Wextra;-Wpedantic>")
# A host project that names no build type would otherwise get unoptimised kernels.
add_compile_options($<$<CONFIG:>:-O3>)
# <mpi.h>, which a parallel <hdf5.h> includes too, must not bring in MPI's obsolete C++ bindings.
add_compile_definitions(OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
if(MLP_WERROR)
  add_compile_options(-Werror)
endif()

if(MLP_BUILD_FUZZERS)
  set(MLP_SANITIZE address,undefined,fuzzer-no-link)
endif()
if(MLP_SANITIZE)
  add_compile_options(-fsanitize=${MLP_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${MLP_SANITIZE})
endif()

# Hidden visibility leaves the standard library's templates exported; a version script does not.
function(mlp_export_c_api_only library)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  target_link_options(${library} PRIVATE LINKER:--version-script=${script})
  set_property(TARGET ${library} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()
