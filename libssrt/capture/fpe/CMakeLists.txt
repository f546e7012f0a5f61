ssrt_sources(sources *.c)
ssrt_add_module(fpe ${sources} ../jumps.c)
# The hooks pass on to libm, which nothing here calls by name.
target_link_libraries(ssrt_fpe PRIVATE ${CMAKE_DL_LIBS} -Wl,--no-as-needed m -Wl,--as-needed)
