# Models to and from ONNX and Keras files, through libmlp's public header.
find_package(fmt 9 CONFIG REQUIRED)
find_package(nlohmann_json 3 CONFIG REQUIRED)
find_package(Protobuf REQUIRED)
# The CMake packages of ONNX and libzip fail on Debian, for lack of programs that we do not need.
find_library(MLP_ONNX_LIBRARY onnx_proto REQUIRED)
find_path(MLP_ONNX_INCLUDE_DIR onnx/onnx_pb.h REQUIRED)
find_library(MLP_ZIP_LIBRARY zip REQUIRED)
find_path(MLP_ZIP_INCLUDE_DIR zip.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(mlp_exchange STATIC ${sources})
target_include_directories(mlp_exchange PUBLIC ..)
target_include_directories(mlp_exchange SYSTEM PRIVATE ${MLP_ONNX_INCLUDE_DIR} ${MLP_ZIP_INCLUDE_DIR})
target_compile_definitions(mlp_exchange PRIVATE ONNX_ML=1 ONNX_NAMESPACE=onnx)
target_link_libraries(mlp_exchange PUBLIC mlp::mlp fmt::fmt
  PRIVATE ${MLP_ONNX_LIBRARY} protobuf::libprotobuf ${MLP_ZIP_LIBRARY} nlohmann_json::nlohmann_json)
# Designated initialisers leave the other members at their defaults on purpose.
target_compile_options(mlp_exchange PRIVATE -Wno-missing-field-initializers)
