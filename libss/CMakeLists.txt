ssrt_sources(sources *.c)
add_library(ss SHARED ${sources})
set_target_properties(ss PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
ssrt_in_process(ss ${SSRT_LIBDIR} "$ORIGIN")
target_include_directories(ss INTERFACE $<INSTALL_INTERFACE:include>)
target_link_libraries(ss PRIVATE ssrt Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(ss PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
install(TARGETS ss EXPORT ssrt LIBRARY DESTINATION ${SSRT_LIBDIR})
