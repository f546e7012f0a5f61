if(NOT PAPI_FOUND)
  message(STATUS "Left out: the counter experiments. To have them, install libpapi-dev.")
  return()
endif()
add_executable(ssrt-counters counters.c)
# ENABLE_EXPORTS lets PAPI see this program's syscall(). The RPATH is there because environment
# modules often keep PAPI outside the loader's path.
set_target_properties(ssrt-counters PROPERTIES ENABLE_EXPORTS ON INSTALL_RPATH_USE_LINK_PATH ON
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${SSRT_MODULEDIR})
target_link_libraries(ssrt-counters PRIVATE settings common PkgConfig::PAPI ${CMAKE_DL_LIBS})
install(TARGETS ssrt-counters RUNTIME DESTINATION ${SSRT_MODULEDIR})
