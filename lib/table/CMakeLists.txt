# Tables, arrays and the variables of NetCDF files as datasets, through libmlp's public header.
find_package(fmt 9 CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Iconv REQUIRED)
find_library(MLP_UTF8PROC_LIBRARY utf8proc REQUIRED)
find_path(MLP_UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(MLP_CSV_LIBRARY csv REQUIRED)
find_path(MLP_CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(MLP_ZIP_LIBRARY zip REQUIRED)
find_path(MLP_ZIP_INCLUDE_DIR zip.h REQUIRED)
# NetCDF is not linked, but loaded when a file needs it, under the name that has its major version.
find_library(MLP_NETCDF_LIBRARY netcdf REQUIRED)
find_path(MLP_NETCDF_INCLUDE_DIR netcdf_mem.h REQUIRED)
file(REAL_PATH ${MLP_NETCDF_LIBRARY} netcdf)
string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" netcdf ${netcdf})
set_source_files_properties(grid/netcdf.cpp PROPERTIES COMPILE_DEFINITIONS MLP_NETCDF_LIBRARY="${netcdf}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(mlp_table STATIC ${sources})
target_include_directories(mlp_table PUBLIC ..)
target_include_directories(mlp_table SYSTEM PRIVATE ${MLP_CSV_INCLUDE_DIR} ${MLP_UTF8PROC_INCLUDE_DIR}
  ${MLP_ZIP_INCLUDE_DIR} ${MLP_NETCDF_INCLUDE_DIR})
target_link_libraries(mlp_table PUBLIC mlp::mlp fmt::fmt
  PRIVATE ZLIB::ZLIB Iconv::Iconv ${MLP_CSV_LIBRARY} ${MLP_UTF8PROC_LIBRARY} ${MLP_ZIP_LIBRARY}
  Threads::Threads ${CMAKE_DL_LIBS})
# Aggregates leave their later members at the defaults on purpose.
target_compile_options(mlp_table PRIVATE -Wno-missing-field-initializers)
