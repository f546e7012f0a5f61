ssrt_sources(sources *.c)
add_library(common STATIC ${sources})
