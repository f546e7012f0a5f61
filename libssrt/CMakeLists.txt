ssrt_sources(sources arch/${CMAKE_SYSTEM_PROCESSOR}/*.S base/*.c store/*.c control/*.c signals/*.c
             lifecycle/*.c api/*.c)
add_library(ssrt SHARED ${sources})
set_target_properties(ssrt PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
ssrt_in_process(ssrt ${SSRT_LIBDIR} "$ORIGIN")
# Before glibc 2.34, base/libc.c looks functions up in libdl and libpthread, so they must stay.
target_link_libraries(ssrt PRIVATE settings format_encoding
                      -Wl,--no-as-needed dl pthread -Wl,--as-needed)
target_link_options(ssrt PRIVATE
  LINKER:-Bsymbolic-functions "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
install(TARGETS ssrt EXPORT ssrt LIBRARY DESTINATION ${SSRT_LIBDIR})

add_subdirectory(stack)
ssrt_sources(modules capture/*/CMakeLists.txt)
foreach(module ${modules})
  get_filename_component(folder ${module} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
