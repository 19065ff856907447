# The Python package, as pip builds it: the extension module, with the shared libraries beside it.
cmake_minimum_required(VERSION 3.21)
project(mlp_python LANGUAGES C CXX)

set(MLP_PREBUILT "" CACHE PATH "A folder with the shared libraries of this source, to use as they are")

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind 2.2 CONFIG REQUIRED)
nanobind_add_module(_core NB_STATIC NB_DOMAIN libmlp dataset.cpp module.cpp network.cpp)
target_compile_features(_core PRIVATE cxx_std_20)
target_include_directories(_core PRIVATE .. ../include)
set_property(TARGET _core PROPERTY INSTALL_RPATH $ORIGIN)
# With RPATH in place of RUNPATH, the libraries in the package come before LD_LIBRARY_PATH, and the
# interpreter's own path still applies. Otherwise the system's libstdc++ would displace conda's newer
# one, and SciPy would then fail to load.
target_link_options(_core PRIVATE LINKER:--disable-new-dtags)
install(TARGETS _core DESTINATION libmlp COMPONENT python)

if(NOT MLP_PREBUILT)
  set(MLP_BUILD_EXCHANGE ON CACHE BOOL "")
  set(MLP_BUILD_FORTRAN OFF CACHE STRING "")
  set(MLP_BUILD_MPI OFF CACHE STRING "")
  set(CMAKE_BUILD_WITH_INSTALL_RPATH ON) # since the libraries are copied as they are built
  add_subdirectory(../.. mlp EXCLUDE_FROM_ALL)
endif()

# A wheel holds no links, so each library is stored under the name that the loader asks for.
foreach(library mlp mlp_exchange)
  if(MLP_PREBUILT)
    file(REAL_PATH ${MLP_PREBUILT}/lib${library}.so file)
    cmake_path(GET file FILENAME name)
    string(REGEX MATCH "^.*\\.so\\.[0-9]+" soname ${name})
    add_library(${library} SHARED IMPORTED)
    set_target_properties(${library} PROPERTIES IMPORTED_LOCATION ${file} IMPORTED_SONAME ${soname})
  endif()
  target_link_libraries(_core PRIVATE ${library})
  install(FILES $<TARGET_FILE:${library}> RENAME $<TARGET_SONAME_FILE_NAME:${library}>
    DESTINATION libmlp COMPONENT python)
endforeach()
