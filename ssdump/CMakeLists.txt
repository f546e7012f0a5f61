ssrt_sources(sources *.c)
ssrt_add_command(ssdump ${sources})
target_link_libraries(ssdump PRIVATE format)
