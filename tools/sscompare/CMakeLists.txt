ssrt_sources(sources *.c)
ssrt_add_command(sscompare ${sources})
target_link_libraries(sscompare PRIVATE analysis)
