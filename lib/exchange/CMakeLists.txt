# libmlp_exchange: models from ONNX and Keras, and to ONNX, C and Fortran, through libmlp's public API.
find_package(fmt 9 CONFIG REQUIRED)
find_package(nlohmann_json 3 CONFIG REQUIRED)
find_package(Protobuf REQUIRED)
# The CMake packages of ONNX and libzip fail on Debian, for lack of programs that we do not need.
find_library(MLP_ONNX_LIBRARY onnx_proto REQUIRED)
find_path(MLP_ONNX_INCLUDE_DIR onnx/onnx_pb.h REQUIRED)
find_library(MLP_ZIP_LIBRARY zip REQUIRED)
find_path(MLP_ZIP_INCLUDE_DIR zip.h REQUIRED)

# The tests link the objects to reach the internals.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(mlp_exchange_objects OBJECT ${sources})
target_include_directories(mlp_exchange_objects PUBLIC ..)
target_include_directories(mlp_exchange_objects SYSTEM PRIVATE ${MLP_ONNX_INCLUDE_DIR} ${MLP_ZIP_INCLUDE_DIR})
target_compile_definitions(mlp_exchange_objects PRIVATE ONNX_ML=1 ONNX_NAMESPACE=onnx)
target_link_libraries(mlp_exchange_objects PUBLIC mlp fmt::fmt
  PRIVATE ${MLP_ONNX_LIBRARY} protobuf::libprotobuf ${MLP_ZIP_LIBRARY} nlohmann_json::nlohmann_json)
# Designated initialisers leave the other members at their defaults on purpose. Only the loops over
# weights take any time, and -O3 would double that of the build.
target_compile_options(mlp_exchange_objects PRIVATE -Wno-missing-field-initializers $<$<CONFIG:Release>:-O1>)
set_source_files_properties(draft.cpp network.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
set_target_properties(mlp_exchange_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_library(mlp_exchange SHARED)
add_library(mlp::mlp_exchange ALIAS mlp_exchange)
target_link_libraries(mlp_exchange PUBLIC mlp PRIVATE mlp_exchange_objects)
set_target_properties(mlp_exchange PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# Protobuf refuses to register ONNX's messages again after a dlclose.
target_link_options(mlp_exchange PRIVATE LINKER:-z,nodelete)
mlp_export_c_api_only(mlp_exchange)
