# What lets other projects find an installation (find_package, pkg-config and environment modules),
# and the packages.
include(CMakePackageConfigHelpers)

install(EXPORT ssrt NAMESPACE ssrt:: FILE ssrtConfig.cmake DESTINATION ${SSRT_LIBDIR}/cmake/ssrt)
write_basic_package_version_file(ssrtConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/ssrtConfigVersion.cmake DESTINATION ${SSRT_LIBDIR}/cmake/ssrt)

file(RELATIVE_PATH prefix_from_pkgconfig /${SSRT_LIBDIR}/pkgconfig /)
string(REGEX REPLACE "/$" "" prefix_from_pkgconfig ${prefix_from_pkgconfig})
configure_file(cmake/ssrt.pc.in ssrt.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ssrt.pc DESTINATION ${SSRT_LIBDIR}/pkgconfig)

configure_file(packaging/modulefile.in modulefile @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/modulefile RENAME ${PROJECT_VERSION}
        DESTINATION share/modulefiles/ssrt)

# `cpack` in the build folder makes a .deb, and `cpack --config CPackSourceConfig.cmake` a tarball.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ssrt developers")
set(CPACK_PACKAGE_DESCRIPTION "ssrt shows where an unmodified C, C++, Fortran or MPI program spends its
time, memory and I/O, and keeps its data when the job crashes, hangs or is killed.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libunwind8) # it is opened at run time
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS OFF)
set(CPACK_DEBIAN_PACKAGE_CONFLICTS profphd) # it has a /usr/bin/prof of its own
file(WRITE ${PROJECT_BINARY_DIR}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME ssrt-${PROJECT_VERSION})
string(REGEX REPLACE "[][+.*?^$()|]" "." source_pattern "${PROJECT_SOURCE_DIR}")
string(REGEX REPLACE "[][+.*?^$()|]" "." binary_pattern "${PROJECT_BINARY_DIR}")
set(CPACK_SOURCE_IGNORE_FILES "^${source_pattern}/([.]git|build[^/]*)(/|$)" "^${binary_pattern}/"
    "/(node_modules|__pycache__|[.][a-z]+_cache)(/|$)")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
