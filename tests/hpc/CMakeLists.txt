# libmlp as a guest: in threaded hosts, from Fortran, under MPI, and installed.

function(mlp_add_program_test name)
  add_test(NAME hpc.${name} COMMAND ${ARGN})
  set_tests_properties(hpc.${name} PROPERTIES TIMEOUT 120)
endfunction()

function(mlp_add_gtest_program name)
  add_executable(test_${name} ${name}_test.cpp)
  mlp_configure_tests(test_${name} ${ARGN})
endfunction()

# Hosts.
mlp_add_gtest_program(host test_reference mlp::mlp ${MLP_OPENBLAS_LIBRARY} hdf5::hdf5 OpenMP::OpenMP_CXX)
mlp_add_program_test(host test_host)
foreach(setting OMP_THREAD_LIMIT=1 OMP_DYNAMIC=true OMP_MAX_ACTIVE_LEVELS=0 OMP_MAX_ACTIVE_LEVELS=2)
  mlp_add_program_test(host.${setting} ${CMAKE_COMMAND} -E env ${setting} $<TARGET_FILE:test_host>)
endforeach()
add_library(other_cblas SHARED other_cblas.c)
mlp_add_gtest_program(blas other_cblas mlp_objects)
target_compile_definitions(test_blas PRIVATE MLP_OPENBLAS_LIBRARY="${MLP_OPENBLAS_LIBRARY}")
target_include_directories(test_blas SYSTEM PRIVATE ${MLP_OPENBLAS_INCLUDE_DIR})
mlp_add_program_test(blas test_blas)
foreach(build pthread serial)
  cmake_path(SET folder NORMALIZE ${MLP_OPENBLAS_LIBRARY}/../../openblas-${build})
  mlp_add_program_test(host.openblas_${build} ${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=${folder}
    EXPECTED_BLAS_THREADING=${build} $<TARGET_FILE:test_host>)
  mlp_add_program_test(blas.${build} ${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=${folder} $<TARGET_FILE:test_blas>)
  if(NOT EXISTS ${folder}/libopenblas.so.0)
    set_tests_properties(hpc.host.openblas_${build} hpc.blas.${build} PROPERTIES DISABLED ON)
  endif()
endforeach()

# libmlp's own threads: the team and the reader of streamed rows.
mlp_add_gtest_program(threads test_reference mlp_objects)
mlp_add_program_test(threads test_threads)
mlp_add_program_test(threads.bound ${CMAKE_COMMAND} -E env OMP_PROC_BIND=true $<TARGET_FILE:test_threads>)

add_library(guest_job SHARED guest_job.c)
target_link_libraries(guest_job PRIVATE mlp::mlp m)
add_executable(plugin_host plugin_host.c)
target_compile_definitions(plugin_host PRIVATE _DEFAULT_SOURCE)
target_link_libraries(plugin_host PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
mlp_add_program_test(dlclose plugin_host $<TARGET_FILE:guest_job>)

if(MLP_WITH_MPI)
  # Open MPI's settings for any user and any number of cores, on this machine's memory alone.
  # It leaks by design.
  set(mpirun ${CMAKE_COMMAND} -E env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1
    OMPI_MCA_btl=self,vader OMPI_MCA_osc=sm
    OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_odls_base_sigkill_timeout=0
    OMP_NUM_THREADS=1 ASAN_OPTIONS=detect_leaks=0 ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG})
  set(two_ranks ${mpirun} 2)

  mlp_add_gtest_program(mpi test_reference mlp::mlp_mpi hwy::hwy)
  target_sources(test_mpi PRIVATE mpi_graphs_test.cpp)
  foreach(ranks 2 3 4)
    mlp_add_program_test(mpi.${ranks}_ranks ${mpirun} ${ranks} $<TARGET_FILE:test_mpi> --gtest_brief=1)
  endforeach()

  if(MLP_BUILD_TOOL)
    mlp_add_gtest_program(ranks)
    mlp_use_tool(ranks)
    list(JOIN mpirun " " mpirun_line)
    target_compile_definitions(test_ranks PRIVATE MLP_MPIRUN="${mpirun_line} ")
    mlp_add_program_test(mpi.tool test_ranks)
  endif()

  find_package(PkgConfig REQUIRED)
  pkg_check_modules(PARALLEL_HDF5 IMPORTED_TARGET hdf5-openmpi)
  if(PARALLEL_HDF5_FOUND)
    add_executable(parallel_hdf5_host parallel_hdf5_host.c)
    target_link_libraries(parallel_hdf5_host PRIVATE guest_job PkgConfig::PARALLEL_HDF5 MPI::MPI_C)
    mlp_add_program_test(parallel_hdf5 ${two_ranks} $<TARGET_FILE:parallel_hdf5_host>)
  endif()
endif()

if(MLP_WITH_FORTRAN)
  add_compile_options($<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-Wno-function-elimination>)
  # CMake 3.25 with Ninja does not recompile a source when another target's module changes.
  file(GLOB programs *.f90 ${PROJECT_SOURCE_DIR}/docs/examples/*.f90)
  set_property(SOURCE ${programs} PROPERTY OBJECT_DEPENDS ${PROJECT_BINARY_DIR}/lib/libmlp_fortran.a)
  add_library(fortran_checks OBJECT checks.f90)
  target_link_libraries(fortran_checks PUBLIC mlp::mlp_fortran)
  foreach(name fortran derivatives traps)
    add_executable(test_${name} ${name}_test.f90)
    target_link_libraries(test_${name} PRIVATE fortran_checks)
    target_compile_options(test_${name} PRIVATE -O0)
  endforeach()
  target_compile_options(test_traps PRIVATE
    $<$<Fortran_COMPILER_ID:GNU>:-ffpe-trap=invalid$<COMMA>zero$<COMMA>overflow>)
  mlp_add_program_test(fortran test_fortran)
  mlp_add_program_test(fortran.derivatives test_derivatives)
  mlp_add_program_test(fortran.traps test_traps)
  foreach(name adjoint equation_of_state)
    add_executable(example_${name} ${PROJECT_SOURCE_DIR}/docs/examples/${name}.f90)
    target_link_libraries(example_${name} PRIVATE mlp::mlp_fortran)
    mlp_add_program_test(fortran.${name} example_${name})
  endforeach()
  mlp_add_program_test(fortran.stops_without_status sh -c
    "! $<TARGET_FILE:test_fortran> fail 2>stop.txt && grep 'libmlp: .*absent.h5' stop.txt")

  set(compile "${CMAKE_Fortran_COMPILER} -fsyntax-only ${CMAKE_CURRENT_SOURCE_DIR}/dangling_view.F90 \
    -I$<TARGET_PROPERTY:mlp_fortran,Fortran_MODULE_DIRECTORY> -DARRAY=")
  mlp_add_program_test(fortran.views_cannot_dangle sh -c "${compile}lasting && ! ${compile}plain \
    && ! ${compile}'2*lasting' && ! ${compile}'lasting(:,[1,3])'")

  if(MLP_WITH_MPI)
    find_package(MPI REQUIRED COMPONENTS Fortran)
    add_executable(test_mpi_fortran mpi_test.f90)
    target_link_libraries(test_mpi_fortran PRIVATE fortran_checks mlp::mlp_mpi_fortran MPI::MPI_Fortran)
    mlp_add_program_test(mpi.fortran ${two_ranks} $<TARGET_FILE:test_mpi_fortran>)
  endif()
endif()

# An outside program cannot load a sanitized library.
if(NOT MLP_SANITIZE)
  mlp_add_program_test(blas.without_room sh -c
    "ulimit -v 200000 && $<TARGET_FILE:test_blas> --gtest_filter=*Gemm*")
  if(MLP_BUILD_TOOL)
    mlp_add_program_test(memory_caps ${CMAKE_CURRENT_SOURCE_DIR}/memory_caps.sh
      $<TARGET_FILE:mlp_tool> ${PROJECT_SOURCE_DIR}/data/digits.csv)
  endif()
  list(JOIN CMAKE_PREFIX_PATH ":" prefixes)
  set(compilers ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER}
    FC=${CMAKE_Fortran_COMPILER} CMAKE_PREFIX_PATH=${prefixes})
  mlp_add_program_test(package ${compilers} ${CMAKE_CURRENT_SOURCE_DIR}/package.sh
    ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${two_ranks})
  mlp_add_program_test(subproject ${compilers} ${CMAKE_COMMAND}
    -S ${CMAKE_CURRENT_SOURCE_DIR}/subproject -B subproject)
endif()
