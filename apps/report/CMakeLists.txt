# The HTML report, through libmlp's public header.
find_package(fmt 9 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(mlp_report STATIC ${sources})
target_include_directories(mlp_report PUBLIC .. ../../lib)
target_link_libraries(mlp_report PUBLIC mlp::mlp fmt::fmt)
