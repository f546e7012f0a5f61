ssrt_sources(forge_sources ${PROJECT_SOURCE_DIR}/tests/forge/*.c)
add_library(forge STATIC ${forge_sources})
target_link_libraries(forge PUBLIC format m)

ssrt_add_unit_tests(forge analysis)
