ssrt_sources(sources *.c)
ssrt_add_module(wall ${sources} ../jumps.c ../stdio_slots.c)
target_link_libraries(ssrt_wall PRIVATE ${CMAKE_DL_LIBS})
ssrt_hook_any_glibc(ssrt_wall)
