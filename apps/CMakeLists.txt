find_package(CLI11 2 CONFIG REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)
find_package(nlohmann_json 3 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(mlp_tool ${sources})
set_target_properties(mlp_tool PROPERTIES OUTPUT_NAME mlp)
target_link_libraries(mlp_tool PRIVATE mlp_table mlp_exchange mlp_report CLI11::CLI11 nlohmann_json::nlohmann_json)
# These two run for microseconds, and take three times as long to compile when fully optimised.
set_source_files_properties(command_line.cpp json.cpp PROPERTIES COMPILE_OPTIONS -O0)

target_link_libraries(mlp_tool PRIVATE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
if(MLP_WITH_MPI)
  add_library(mlp_tool_mpi MODULE mpi/world.cpp)
  set_target_properties(mlp_tool_mpi PROPERTIES PREFIX "" OUTPUT_NAME tool_mpi
    LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:mlp>/mlp)
  target_include_directories(mlp_tool_mpi PRIVATE ../lib)
  target_link_libraries(mlp_tool_mpi PRIVATE mlp::mlp_mpi OpenMP::OpenMP_CXX)
  mlp_export_c_api_only(mlp_tool_mpi)
  add_dependencies(mlp_tool mlp_tool_mpi)
endif()
