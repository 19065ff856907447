# Install rules. Every path in an installed file is relative, so the prefix can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/mlp)
set(module_dir ${CMAKE_INSTALL_INCLUDEDIR}/mlp/fortran)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH prefix_to_lib ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})

# The run path holds `own_libraries` and the folders of the dependencies that were linked.
function(mlp_set_run_path target own_libraries)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${own_libraries})
  set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

add_custom_target(mlp_installed) # builds all that is installed, without tests and benchmarks

function(mlp_install_library target includes)
  add_dependencies(mlp_installed ${target})
  install(TARGETS ${target} EXPORT mlp INCLUDES DESTINATION ${includes})
endfunction()

# `private_libs` may follow.
function(mlp_install_pc name description requires cflags libs)
  set(private_libs ${ARGN})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/library.pc.in pkgconfig/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# What the static library needs, as linker arguments.
get_target_property(hwy_library hwy::hwy LOCATION)
set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES} ${OpenMP_CXX_LIB_NAMES} ${CMAKE_DL_LIBS})
list(TRANSFORM runtime REPLACE "^omp$" "${OpenMP_omp_LIBRARY}") # Clang's is off the linker's path
list(FILTER runtime EXCLUDE REGEX "^(c|gcc|gcc_s)$")
list(TRANSFORM runtime PREPEND -l REGEX "^[^/]")
string(JOIN " " static_needs ${HDF5_C_LIBRARIES} ${hwy_library} ${runtime})

mlp_set_run_path(mlp "")
mlp_install_library(mlp ${CMAKE_INSTALL_INCLUDEDIR})
mlp_install_library(mlp_static ${CMAKE_INSTALL_INCLUDEDIR})
mlp_install_pc(mlp "${PROJECT_DESCRIPTION}" "" [[-I${includedir}]] [[-L${libdir} -lmlp]] "${static_needs}")
mlp_install_pc(mlp-static "libmlp as a static library" "" [[-I${includedir}]]
  "\${libdir}/libmlp.a ${static_needs}")
install(DIRECTORY lib/include/mlp TYPE INCLUDE PATTERN mpi.h EXCLUDE PATTERN exchange.h EXCLUDE)
# For any other Fortran compiler than the one at hand.
install(DIRECTORY lib/fortran DESTINATION ${CMAKE_INSTALL_DATADIR}/mlp REGEX "\\.(txt|py)$" EXCLUDE)

if(MLP_WITH_MPI)
  mlp_set_run_path(mlp_mpi $ORIGIN)
  mlp_install_library(mlp_mpi ${CMAKE_INSTALL_INCLUDEDIR})
  mlp_install_pc(mlp-mpi "libmlp on MPI; compile with mpicc" mlp "" [[-L${libdir} -lmlp_mpi]])
  install(FILES lib/include/mlp/mpi.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/mlp)
endif()

if(TARGET mlp_exchange)
  mlp_set_run_path(mlp_exchange $ORIGIN)
  mlp_install_library(mlp_exchange ${CMAKE_INSTALL_INCLUDEDIR})
  mlp_install_pc(mlp-exchange "libmlp's import and export" mlp "" [[-L${libdir} -lmlp_exchange]])
  install(FILES lib/include/mlp/exchange.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/mlp)
endif()
if(TARGET mlp_exchange_fortran)
  mlp_install_library(mlp_exchange_fortran ${module_dir})
  mlp_install_pc(mlp-exchange-fortran "libmlp's Fortran module for import and export"
    "mlp-fortran mlp-exchange" "" [[-L${libdir} -lmlp_exchange_fortran]])
endif()

if(MLP_WITH_FORTRAN)
  mlp_install_library(mlp_fortran ${module_dir})
  mlp_install_pc(mlp-fortran "libmlp's Fortran module" mlp [[-I${includedir}/mlp/fortran]]
    [[-L${libdir} -lmlp_fortran]])
  install(DIRECTORY $<TARGET_PROPERTY:mlp_fortran,Fortran_MODULE_DIRECTORY>/ DESTINATION ${module_dir})
  if(MLP_WITH_MPI)
    mlp_install_library(mlp_mpi_fortran ${module_dir})
    mlp_install_pc(mlp-mpi-fortran "libmlp's Fortran module for MPI; compile with mpifort"
      "mlp-fortran mlp-mpi" "" [[-L${libdir} -lmlp_mpi_fortran]])
  endif()
endif()

if(MLP_BUILD_TOOL)
  mlp_set_run_path(mlp_tool $ORIGIN/${bin_to_lib})
  add_dependencies(mlp_installed mlp_tool)
  install(TARGETS mlp_tool)
  if(MLP_WITH_MPI)
    mlp_set_run_path(mlp_tool_mpi $ORIGIN/..)
    install(TARGETS mlp_tool_mpi DESTINATION ${CMAKE_INSTALL_LIBDIR}/mlp)
  endif()
endif()

install(EXPORT mlp NAMESPACE mlp:: FILE mlpTargets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(mlpConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/mlpConfig.cmake cmake/Dependencies.cmake ${PROJECT_BINARY_DIR}/mlpConfigVersion.cmake
  DESTINATION ${package_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/libmlp RENAME copyright)

if(PROJECT_IS_TOP_LEVEL)
  include(${CMAKE_CURRENT_LIST_DIR}/DebianPackage.cmake)
endif()
