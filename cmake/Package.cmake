# What lets other projects find an installation: find_package(ssrt), and pkg-config ssrt.
include(CMakePackageConfigHelpers)

install(EXPORT ssrt NAMESPACE ssrt:: FILE ssrtConfig.cmake DESTINATION ${SSRT_LIBDIR}/cmake/ssrt)
write_basic_package_version_file(ssrtConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/ssrtConfigVersion.cmake DESTINATION ${SSRT_LIBDIR}/cmake/ssrt)

file(RELATIVE_PATH prefix_from_pkgconfig /${SSRT_LIBDIR}/pkgconfig /)
string(REGEX REPLACE "/$" "" prefix_from_pkgconfig ${prefix_from_pkgconfig})
configure_file(cmake/ssrt.pc.in ssrt.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ssrt.pc DESTINATION ${SSRT_LIBDIR}/pkgconfig)
