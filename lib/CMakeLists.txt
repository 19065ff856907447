# One set of objects makes both libraries, and the unit tests link it to reach the internals.
# Each module's sources are the .cpp files of its folder.
set(modules core blas formulas data network model plan kernels engine train io capi)
list(TRANSFORM modules APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})

# The kernels and the engine are compiled once more, for float64; core/real.hpp explains it.
file(GLOB real_sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} kernels/*.cpp engine/*.cpp)
list(REMOVE_ITEM real_sources kernels/machine.cpp kernels/moments.cpp)
foreach(source IN LISTS real_sources)
  file(CONFIGURE OUTPUT float64/${source} CONTENT "#define MLP_IN_FLOAT64\n#include <${source}>\n")
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/float64/${source})
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/float64/${source} PROPERTIES
    COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>) # it takes the source for a header
endforeach()

add_library(mlp_objects OBJECT ${sources})
target_include_directories(mlp_objects PUBLIC . include)
target_compile_features(mlp_objects PUBLIC cxx_std_20)
target_compile_definitions(mlp_objects PRIVATE MLP_VERSION="${PROJECT_VERSION}")
include(../cmake/OpenBLAS.cmake)
target_include_directories(mlp_objects SYSTEM PRIVATE ${MLP_OPENBLAS_INCLUDE_DIR})
set_source_files_properties(blas/library.cpp PROPERTIES
  COMPILE_DEFINITIONS "MLP_OPENBLAS_FOLDER=\"${openblas_folder}\";MLP_OPENBLAS_SONAME=\"${openblas_soname}\"")
target_link_libraries(mlp_objects PUBLIC ${MLP_DEPENDENCIES})
# Only the formulas decide what is fused, so that every compiler rounds alike.
target_compile_options(mlp_objects PRIVATE -ffp-contract=off -fno-math-errno)
set_target_properties(mlp_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_library(mlp SHARED $<TARGET_OBJECTS:mlp_objects>)
add_library(mlp_static STATIC $<TARGET_OBJECTS:mlp_objects>)
foreach(library mlp mlp_static)
  add_library(mlp::${library} ALIAS ${library})
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE ${MLP_DEPENDENCIES})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME mlp LINKER_LANGUAGE CXX)
endforeach()
set_target_properties(mlp PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# OpenMP's idle threads outlive dlclose, and would crash if the library's code were unmapped.
target_link_options(mlp PRIVATE LINKER:-z,nodelete)
if(NOT MLP_SANITIZE) # Clang leaves its sanitizers' symbols to the program
  target_link_options(mlp PRIVATE LINKER:--no-undefined)
endif()
mlp_export_c_api_only(mlp)
