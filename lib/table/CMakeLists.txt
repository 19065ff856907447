# Tables, IDX files and foreign HDF5 arrays as datasets, through libmlp's public header.
find_package(fmt 9 CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Iconv REQUIRED)
find_library(MLP_UTF8PROC_LIBRARY utf8proc REQUIRED)
find_path(MLP_UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(MLP_CSV_LIBRARY csv REQUIRED)
find_path(MLP_CSV_INCLUDE_DIR csv.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(mlp_table STATIC ${sources})
target_include_directories(mlp_table PUBLIC ..)
target_include_directories(mlp_table SYSTEM PRIVATE ${MLP_CSV_INCLUDE_DIR} ${MLP_UTF8PROC_INCLUDE_DIR})
target_link_libraries(mlp_table PUBLIC mlp::mlp fmt::fmt
  PRIVATE ZLIB::ZLIB Iconv::Iconv ${MLP_CSV_LIBRARY} ${MLP_UTF8PROC_LIBRARY})
