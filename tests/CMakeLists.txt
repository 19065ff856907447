find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

function(mlp_configure_tests program)
  target_include_directories(${program} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR} ${PROJECT_SOURCE_DIR}/lib)
  target_compile_definitions(${program} PRIVATE MLP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # The code under test is optimised; optimising the tests too would only slow the build.
  target_compile_options(${program} PRIVATE -O0)
  target_link_libraries(${program} PRIVATE ${ARGN} GTest::gmock_main)
endfunction()

# mlp_add_tests(FOLDER LIBRARY...) makes one program of the .cpp files in tests/FOLDER.
function(mlp_add_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${folder} ${sources})
  mlp_configure_tests(test_${folder} ${ARGN})
  gtest_discover_tests(test_${folder} TEST_PREFIX ${folder}. DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endfunction()

# Lets the tests in tests/FOLDER run the tool, through cli/tool.hpp.
function(mlp_use_tool folder)
  add_dependencies(test_${folder} mlp_tool)
  target_compile_definitions(test_${folder} PRIVATE MLP_TOOL_DIR="$<TARGET_FILE_DIR:mlp_tool>")
endfunction()

add_library(test_reference STATIC support/reference.cpp support/graphs.cpp support/graph_reference.cpp)
target_include_directories(test_reference PRIVATE . ../lib ../lib/include)

mlp_add_tests(io test_reference mlp_objects)

if(MLP_BUILD_TOOL)
  find_package(ZLIB REQUIRED)
  mlp_add_tests(table mlp_table ZLIB::ZLIB hdf5::hdf5 ${MLP_ZIP_LIBRARY})
  mlp_add_tests(cli mlp::mlp)
  mlp_use_tool(cli)
  mlp_add_tests(exchange mlp_exchange_objects mlp_report ${CMAKE_DL_LIBS})
  mlp_use_tool(exchange)
  target_compile_options(test_exchange PRIVATE -Wno-missing-field-initializers)
  # For the exported source. Each may be empty.
  find_program(MLP_CLANG clang)
  target_compile_definitions(test_exchange PRIVATE MLP_C_COMPILER="${CMAKE_C_COMPILER}"
    MLP_CLANG="$<$<BOOL:${MLP_CLANG}>:${MLP_CLANG}>"
    MLP_FORTRAN_COMPILER="$<$<STREQUAL:${CMAKE_Fortran_COMPILER_ID},GNU>:${CMAKE_Fortran_COMPILER}>")
endif()

mlp_add_tests(unit test_reference mlp_objects)
mlp_add_tests(api test_reference mlp::mlp hwy::hwy)
add_subdirectory(hpc)
