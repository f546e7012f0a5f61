ssrt_sources(sources *.c)
ssrt_add_command(ssrun ${sources})
target_link_libraries(ssrun PRIVATE settings common)
