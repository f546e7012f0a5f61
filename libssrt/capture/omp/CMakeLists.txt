ssrt_sources(sources *.c)
ssrt_add_module(omp ${sources} ../objects.c ../preloaded.c)
target_link_libraries(ssrt_omp PRIVATE settings format_encoding ${CMAKE_DL_LIBS})
