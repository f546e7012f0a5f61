ssrt_sources(sources *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")

# All but main(), so that tests can call the option parser and the reports.
add_library(prof_reports STATIC ${sources})
find_package(ZLIB REQUIRED)
target_link_libraries(prof_reports PUBLIC analysis PRIVATE ZLIB::ZLIB)

ssrt_add_command(prof main.c)
target_link_libraries(prof PRIVATE prof_reports)

add_subdirectory(crew)
add_subdirectory(otf2)
