find_package(CLI11 2 CONFIG REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)
find_package(nlohmann_json 3 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(mlp_tool ${sources})
set_target_properties(mlp_tool PROPERTIES OUTPUT_NAME mlp)
target_link_libraries(mlp_tool PRIVATE mlp_table mlp_exchange mlp_report CLI11::CLI11 nlohmann_json::nlohmann_json)
# These two run for microseconds, and take three times as long to compile when fully optimised.
set_source_files_properties(command_line.cpp json.cpp PROPERTIES COMPILE_OPTIONS -O0)
