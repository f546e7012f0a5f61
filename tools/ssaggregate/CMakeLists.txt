ssrt_sources(sources *.c)
ssrt_add_command(ssaggregate ${sources})
target_link_libraries(ssaggregate PRIVATE analysis)
