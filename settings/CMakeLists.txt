ssrt_sources(sources *.c)
add_library(settings STATIC ${sources})
# For escape_into() alone, which allocates nothing.
target_link_libraries(settings PRIVATE common)
