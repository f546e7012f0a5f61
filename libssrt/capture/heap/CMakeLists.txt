ssrt_sources(sources *.c)
ssrt_add_module(heap ${sources} ../jumps.c ../preloaded.c)
target_link_libraries(ssrt_heap PRIVATE ${CMAKE_DL_LIBS})
