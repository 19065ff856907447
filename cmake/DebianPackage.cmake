# `cpack` in the build folder makes libmlp_VERSION_ARCH.deb, of everything that is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME libmlp)
set(CPACK_PACKAGE_CONTACT "The libmlp authors" CACHE STRING "Maintainer of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION "Trains and runs dense neural networks from C, C++, Fortran and the
command line, on threads and MPI ranks.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# dpkg-shlibdeps, which finds the rest, does not see a library that is opened at run time.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0-openmp)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libnetcdf-dev) # the tool loads it only for a file that needs it
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
include(CPack)
