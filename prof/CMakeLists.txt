ssrt_sources(sources *.c */*.c)
list(FILTER sources EXCLUDE REGEX "/(main|mpi_link)\\.c$")

# embed.cmake turns the HTML report's page, style and script into a C file.
ssrt_sources(page html/page.html html/*.css html/script/*.js html/script/*/*.js)
add_custom_command(OUTPUT html_page.c
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=html_page.c -P ${CMAKE_CURRENT_SOURCE_DIR}/html/embed.cmake
  DEPENDS html/embed.cmake ${page} VERBATIM)

# All but main(), so that tests can call the option parser and the reports.
add_library(prof_reports STATIC ${sources} html_page.c)
find_package(ZLIB REQUIRED)
pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf)
target_link_libraries(prof_reports PUBLIC analysis PRIVATE PkgConfig::ELFUTILS ZLIB::ZLIB)

ssrt_add_command(prof main.c)
target_link_libraries(prof PRIVATE prof_reports)

add_subdirectory(parallel)
add_subdirectory(export/otf2)
